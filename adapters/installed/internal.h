/* Declares what the files of this folder share. */
#ifndef ADAPTERS_INSTALLED_INTERNAL_H
#define ADAPTERS_INSTALLED_INTERNAL_H

#include "base/json.h"
#include "installed/installed.h"

#define POD_SPEC "spec.template.spec"
#define POD_LABELS "spec.template.metadata.labels"
#define RBAC_VERSION "rbac.authorization.k8s.io/v1"

/* ---- installation.c ---- */

/* The object of that kind and name, or NULL. A namespace that is "" on either side matches any. */
json_t *installed_object(const json_t *objects, const char *kind, const char *namespace,
                         const char *name);
bool may_be_same_namespace(const char *a, const char *b);
/* The container that runs the operator, or NULL. */
const json_t *operators_container(const json_t *deployment);
/* Whether the map of labels has all those of a selector that is not empty. */
bool has_labels(const json_t *labels, const json_t *selector);
const char *account_of(const json_t *deployment);

/* ---- bundle.c ---- */

/* Appends the objects that OLM would make of a ClusterServiceVersion. */
void add_objects_of_bundle(json_t *objects, const json_t *service_version);

/* ---- rights.c ---- */

/* Whether a RoleBinding or ClusterRoleBinding covers the Deployment's account. */
bool binds_account(const json_t *binding, const json_t *deployment);
/* The rules of all the roles of the Deployment's account. NULL unless they are all known. */
json_t *rules_of(const json_t *objects, const json_t *deployment);

/* ---- own_webhooks.c ---- */

/* The webhooks that lead to the operator's container, in the form that OperatorPod has. */
json_t *webhooks_of(const Installation *installation);

/* ---- variables.c ---- */

/* The text that the downward API gives for a fieldRef, or NULL. */
json_t *downward_value(const json_t *deployment, const json_t *source);
/*
 * Adds the container's variables to a map, and then those that are `given`. False if one may come
 * from a ConfigMap that is not there.
 */
bool add_variables(json_t *variables, const Installation *installation, Words given);
/* Sets NAME to VALUE in a map. */
void assign_variable(json_t *variables, const char *assignment);
/*
 * As the kubelet does, replaces $(NAME) with that variable if there is one, and $$ with $. If there
 * is none, it clears `is_known`, which may be NULL.
 */
json_t *expand_variables(const char *text, const json_t *variables, bool *is_known);

/* ---- volumes.c ---- */

/* Fills in the pod's folders and files. */
bool add_volumes(OperatorPod *pod, const Installation *installation, Failure *failure);

/* ---- image.c ---- */

/* Gives the folder with the image's files, and its "config" as OCI defines it. NULL on failure. */
char *image_pull(const char *reference, json_t **config, Failure *failure);

#endif
