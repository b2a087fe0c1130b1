/* Declares the one account of which objects hold data, and of what makes them lose it. */
#ifndef SPECDRIFT_DATA_H
#define SPECDRIFT_DATA_H

#include "base/object.h"

/* In these, `others` is an array of live objects that may hold a StatefulSet's claims, or NULL. */

/* Why deleting the object loses data; NULL if it does not. */
const char *why_deletion_loses_data(const json_t *object, const json_t *others);
/* Whether the cluster deletes the claims of the pods that a StatefulSet sheds. */
bool scaling_deletes_claims(const json_t *stateful_set, const json_t *others);

/* The ordinal of the StatefulSet's pod that has this claim from the named template, or else -1. */
long ordinal_of_claim(const json_t *claim, Identity stateful_set, const char *template_name);

/* Whether an env var of this name says in which bucket a program keeps its data. */
bool names_bucket(const char *variable);

#endif
