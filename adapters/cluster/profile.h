/* Which server to talk to, and as whom: one context of a kubeconfig, or the pod's own account. */
#ifndef ADAPTERS_PROFILE_H
#define ADAPTERS_PROFILE_H

#include "support/support.h"

typedef struct {
    char *context;
    char *namespace;
    char *user_name;
    json_t *cluster; /* These two hold the fields of a kubeconfig's entries. */
    json_t *user;
} Profile;

/* Each of these fills a zeroed profile, which must be freed after a failure too. */
bool profile_load(Profile *profile, const char *kubeconfig, const char *context, Failure *failure);
/* From a merged kubeconfig, reading no file. With no `context`, the current one. */
bool profile_choose(Profile *profile, const json_t *config, const char *context, Failure *failure);
void profile_free(Profile *profile);

/* A small file's text without the white space around it. NULL on failure, or if it is empty. */
char *read_trimmed_file(const char *path, Failure *failure);

/* Whether the settings give KEY, a file, or KEY-data. */
bool has_pem(const json_t *settings, const char *key);
/* The PEM text that either gives. NULL on failure. */
char *load_pem(const json_t *settings, const char *key, Failure *failure);

#endif
