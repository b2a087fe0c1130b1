/* Declares what a spec can learn from the operator's own Deployment, and from the installed CRD. */
#ifndef SPECDRIFT_INSTALLED_H
#define SPECDRIFT_INSTALLED_H

#include "derive/derivation.h"

/* Whether a Deployment has the labels by which a spec knows its operator. */
bool has_operator_labels(const json_t *object, const json_t *labels);
/* The operator's container, if the object is a Deployment of the spec's operator; else NULL. */
const json_t *operator_container(Pool *pool, const specdrift_spec *spec, const json_t *object);
/*
 * The value of the variable `operator`: {"image", "version", "env"} of the Deployment that serves
 * the resource. It is unknown if there is none, if several may serve it and they differ, or if
 * the template of one is not what runs.
 */
Value installed_operator(Derivation *derivation);
bool has_no_pod(const json_t *deployment);
/* Why the template of the operator's Deployment may not be what runs; else NULL. */
const char *why_operator_is_unknown(const Derivation *derivation);
/* A Deployment of the operator, if those that may serve the resource all have no pod; else NULL. */
const json_t *stopped_operator(const Derivation *derivation);
/* Whether the resource's CRD has the field at this path. It is unknown if the CRD was not given. */
Value installed_crd_declares(const Derivation *derivation, Path path);

#endif
