/* Gets credentials from the kubeconfig, its files or an exec plugin, and renews them. */
#include "cluster/credentials.h"

#include "cluster/credential_files.h"
#include "cluster/encoding.h"
#include "cluster/exec_plugin.h"

#include <pthread.h>

struct CredentialCache {
    const RestConfig *rest_config;
    Deadline plugin_deadline;
    bool uses_plugin;

    pthread_mutex_t lock; /* Held while a plugin runs, so that one run serves every thread. */
    Credentials current;
    bool plugin_is_due;
    time_t expiry; /* 0 for never. */
};

void credentials_free(Credentials *credentials)
{
    free(credentials->authorization);
    free(credentials->certificate);
    free(credentials->key);
    *credentials = (Credentials){0};
}

static char *copy_if_given(const char *text)
{
    return is_given(text) ? xstrdup(text) : NULL;
}

static bool same_or_both_absent(const char *a, const char *b)
{
    return a == b || same_text(a, b);
}

static void adopt(CredentialCache *cache, Credentials fresh)
{
    Credentials *current = &cache->current;
    bool same = same_or_both_absent(fresh.authorization, current->authorization) &&
                same_or_both_absent(fresh.certificate, current->certificate);
    fresh.generation = current->generation + !same;
    credentials_free(current);
    *current = fresh;
}

static bool set_token(Credentials *credentials, const char *token, Failure *failure)
{
    if (has_control_character(token))
        return failed(failure, "the token holds a line break or another control character");
    credentials->authorization = *token ? xprintf("Bearer %s", token) : NULL;
    return true;
}

/* ---- Credentials that the kubeconfig holds or names ---- */

static char *basic_authorization(const json_t *user)
{
    char *pair = xprintf("%s:%s", text_at(user, "username"), text_at(user, "password"));
    Buffer value = {0};
    buffer_add_text(&value, "Basic ");
    buffer_add_base64(&value, pair);
    free(pair);
    return buffer_take(&value);
}

static bool read_authorization(Credentials *credentials, const json_t *user, Failure *failure)
{
    const char *path = text_at(user, "tokenFile");
    const char *token = text_at(user, "token");
    char *from_file = *path ? read_trimmed_file(path, failure) : NULL;
    if (from_file) {
        bool ok = set_token(credentials, from_file, failure);
        free(from_file);
        return ok;
    }
    if (*token)
        return set_token(credentials, token, failure);
    if (*path)
        return failed(failure, "no token: %s", failure->message);
    if (!*text_at(user, "username"))
        return set_token(credentials, text_at(user, "auth-provider.config.id-token"), failure);
    credentials->authorization = basic_authorization(user);
    return true;
}

static bool read_certificate(Credentials *credentials, const json_t *user, Failure *failure)
{
    if (!has_pem(user, "client-certificate"))
        return true;
    credentials->certificate = load_pem(user, "client-certificate", failure);
    credentials->key = credentials->certificate ? load_pem(user, "client-key", failure) : NULL;
    return credentials->key != NULL;
}

static bool renew_from_settings(CredentialCache *cache, Failure *failure)
{
    const json_t *user = cache->rest_config->user;
    Credentials fresh = {0};
    bool ok = read_authorization(&fresh, user, failure) && read_certificate(&fresh, user, failure);
    if (ok)
        adopt(cache, fresh);
    else
        credentials_free(&fresh);
    return ok;
}

/*
 * Token and certificate files get rotated and are cheap to read, so each request rereads them.
 * While one is unreadable, the previous credentials stay in use.
 */
static void reread_files(CredentialCache *cache)
{
    renew_from_settings(cache, &(Failure){0});
}

/* ---- Credentials from a plugin ---- */

static bool renew_from_plugin(CredentialCache *cache, Failure *failure)
{
    const json_t *exec = dig(cache->rest_config->user, "exec");
    json_t *status = exec_plugin_run(exec, cache->rest_config->cluster, cache->plugin_deadline,
                                     &cache->expiry, failure);
    Credentials fresh = {0};
    bool ok = status && set_token(&fresh, text_at(status, "token"), failure);
    if (ok) {
        fresh.certificate = copy_if_given(text_at(status, "clientCertificateData"));
        fresh.key = copy_if_given(text_at(status, "clientKeyData"));
        adopt(cache, fresh);
    }
    cache->plugin_is_due = !ok;
    json_decref(status);
    return ok;
}

/* ---- The cache ---- */

CredentialCache *credential_cache_open(const RestConfig *rest_config, Deadline plugin_deadline,
                                       Failure *failure)
{
    CredentialCache *cache = xcalloc(1, sizeof *cache);
    cache->rest_config = rest_config;
    cache->plugin_deadline = plugin_deadline;
    pthread_mutex_init(&cache->lock, NULL);
    if (!renew_from_settings(cache, failure)) {
        credential_cache_close(cache);
        return NULL;
    }
    /* As in kubectl, any credential in the kubeconfig itself keeps the plugin from running. */
    cache->uses_plugin = dig(rest_config->user, "exec") && !cache->current.authorization &&
                         !cache->current.certificate;
    cache->plugin_is_due = cache->uses_plugin;
    return cache;
}

void credential_cache_close(CredentialCache *cache)
{
    if (!cache)
        return;
    credentials_free(&cache->current);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

bool credential_cache_get(CredentialCache *cache, Credentials *credentials, Failure *failure)
{
    bool ok = true;
    pthread_mutex_lock(&cache->lock);
    if (!cache->uses_plugin)
        reread_files(cache);
    else if (cache->plugin_is_due || (cache->expiry && time(NULL) >= cache->expiry))
        ok = renew_from_plugin(cache, failure);
    if (ok)
        *credentials = (Credentials){
            .authorization = copy_if_given(cache->current.authorization),
            .certificate = copy_if_given(cache->current.certificate),
            .key = copy_if_given(cache->current.key),
            .generation = cache->current.generation,
        };
    pthread_mutex_unlock(&cache->lock);
    return ok;
}

bool credential_cache_reject(CredentialCache *cache, unsigned generation)
{
    pthread_mutex_lock(&cache->lock);
    if (!cache->uses_plugin)
        reread_files(cache);
    else if (generation == cache->current.generation)
        cache->plugin_is_due = true;
    bool may_differ = cache->uses_plugin || generation != cache->current.generation;
    pthread_mutex_unlock(&cache->lock);
    return may_differ;
}
