/*
 * Says which server to talk to and as whom, like client-go's rest.Config. It comes from one context
 * of a kubeconfig, or from the pod's service account.
 */
#ifndef ADAPTERS_REST_CONFIG_H
#define ADAPTERS_REST_CONFIG_H

#include "support/support.h"

typedef struct {
    char *context;
    char *namespace;
    char *user_name;
    json_t *cluster; /* These two hold the fields of a kubeconfig's entries. */
    json_t *user;
} RestConfig;

/* Each of these fills a zeroed RestConfig, which must be freed after a failure too. */
bool rest_config_load(RestConfig *rest_config, const char *kubeconfig, const char *context,
                      Failure *failure);
/* Use a context of a merged kubeconfig, by default the current one. This reads no file. */
bool rest_config_from_context(RestConfig *rest_config, const json_t *config, const char *context,
                              Failure *failure);
void rest_config_free(RestConfig *rest_config);

#endif
