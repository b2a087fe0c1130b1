/* Declares how the sandbox stands in for an operator's pod, its roles and its webhooks' Service. */
#ifndef ADAPTERS_SANDBOX_POD_SETUP_H
#define ADAPTERS_SANDBOX_POD_SETUP_H

#include "sandbox/api.h"
#include "sandbox/certificates.h"
#include "sandbox/sandbox.h"
#include "sandbox/view.h"

/* ---- pod_files.c ---- */

/* What the markers of pod.h stand for in one trial. */
typedef struct {
    const char *namespace;
    const char *watched_namespace;
    const Certificates *certificates;
} PodFacts;

/* A new text with the markers filled in. */
char *pod_fill_in(const char *text, const PodFacts *facts);
/* Writes the pod's files into `folder`, and adds them and its volumes to the view. */
bool pod_mount(const OperatorPod *pod, const PodFacts *facts, const char *folder, View *view,
               Failure *failure);

/* ---- roles.c ---- */

/* The operator's name at the sandbox's server. */
#define OPERATOR_USER "operator"

/* Creates the pod's namespace, and grants the operator its rules. */
bool install_roles(Api *api, const OperatorPod *pod, Failure *failure);

/* ---- webhooks.c ---- */

/* The socket, in the sandbox's folder, through which the API server makes all its calls. */
#define EGRESS_SOCKET "egress"

typedef struct Webhooks Webhooks;

/* The "conversion" that a CRD has in the sandbox, or NULL. */
json_t *conversion_of(const Sandbox *sandbox, const char *crd_name);
/* Starts a process of the operator that serves all trials. Stop them after a failure too. */
bool webhooks_start(Webhooks **started, Sandbox *sandbox, Failure *failure);
/* Accepts NULL. */
void webhooks_stop(Webhooks *webhooks);

#endif
