/* Declares how an installed operator is read from its manifests, an OLM bundle or a cluster. */
#ifndef ADAPTERS_INSTALLED_INSTALLED_H
#define ADAPTERS_INSTALLED_INSTALLED_H

#include "recording/live_store.h"
#include "sandbox/pod.h"
#include "support/words.h"

/* An operator's Deployment, and the objects that may belong to its installation. */
typedef struct {
    json_t *deployment;
    json_t *objects; /* An array. */
    char *image;     /* The digest that a pod of it runs, with its repository. May be NULL. */
} Installation;

/* Free the installation after a failure too. `deployment` is one that the source has. */
bool installation_of_files(Installation *installation, Words paths, Failure *failure);
void installation_of_live(Installation *installation, const LiveStore *source, json_t *deployment);
/*
 * The source's Deployment that manifests have installed, or NULL. If they name no namespace, it is
 * the only one of that name.
 */
json_t *installation_find_live(const Installation *installation, const LiveStore *source);
void installation_free(Installation *installation);

/* What the user says in place of the installation, or in addition to it. */
typedef struct {
    const char *const *command; /* NULL if none is given. */
    const char *root;
    Words variables; /* NAME=VALUE. Of two with one name the last counts. */
} Overrides;

/* All that the sandbox needs to run the operator as its pod would. */
typedef struct {
    json_t *command;   /* An array of texts. */
    json_t *variables; /* NAME=VALUE, without those that are overridden. */
    bool has_all_variables;
    char *root; /* NULL: it runs among the caller's files. */
    OperatorPod pod;
} InstalledOperator;

/* Pulls the image unless the overrides replace it. Free the result after a failure too. */
bool installed_operator_read(InstalledOperator *operator_, const Installation *installation,
                             const Overrides *overrides, Failure *failure);
void installed_operator_free(InstalledOperator *operator_);

#endif
