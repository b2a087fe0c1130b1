/* Declares what an operator gets from its pod and its installation, besides command and variables.
 */
#ifndef ADAPTERS_SANDBOX_POD_H
#define ADAPTERS_SANDBOX_POD_H

#include "support/support.h"

/* In a variable, an argument or a file, these stand for what only the sandbox knows. */
#define POD_NAMESPACE "{{specdrift namespace}}"
#define POD_WATCHED_NAMESPACE "{{specdrift watched namespace}}"
#define POD_AUTHORITY "{{specdrift authority}}"
#define POD_CERTIFICATE "{{specdrift certificate}}"
#define POD_KEY "{{specdrift key}}"

#define POD_ACCOUNT_FOLDER "/var/run/secrets/kubernetes.io/serviceaccount"

typedef struct {
    char *namespace;      /* Where it is installed, or "" if the manifests do not say. */
    char *working_folder; /* Inside the image. May be NULL. */
    json_t *arguments;    /* The texts that follow the command. */
    json_t *folders;      /* The paths of its volumes. */
    json_t *files;        /* The bytes of each file, by its path. */
    json_t *rules;        /* The rules of all its roles. NULL: it may do everything. */
    /*
     * Each of these has the container's "port" and a "path". With a "crd" it converts the CRD of
     * that name. Otherwise it has the "kind" of its configuration, and the "webhook" from there.
     */
    json_t *webhooks;
} OperatorPod;

#endif
