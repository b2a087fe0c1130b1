#include "cluster/credentials.h"

#include "cluster/encoding.h"
#include "cluster/exec_plugin.h"

#include <pthread.h>

struct Keyring {
    const Profile *profile;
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
    return a == b || equal(a, b);
}

static void adopt(Keyring *keyring, Credentials fresh)
{
    Credentials *current = &keyring->current;
    bool same = same_or_both_absent(fresh.authorization, current->authorization) &&
                same_or_both_absent(fresh.certificate, current->certificate);
    fresh.edition = current->edition + !same;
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

static bool renew_from_settings(Keyring *keyring, Failure *failure)
{
    const json_t *user = keyring->profile->user;
    Credentials fresh = {0};
    bool ok = read_authorization(&fresh, user, failure) && read_certificate(&fresh, user, failure);
    if (ok)
        adopt(keyring, fresh);
    else
        credentials_free(&fresh);
    return ok;
}

/* Files rotate, and cost little to read. While one is unreadable, its last content serves. */
static void reread_files(Keyring *keyring)
{
    renew_from_settings(keyring, &(Failure){0});
}

/* ---- Credentials from a plugin ---- */

static bool renew_from_plugin(Keyring *keyring, Failure *failure)
{
    json_t *status =
        exec_plugin_run(keyring->profile, keyring->plugin_deadline, &keyring->expiry, failure);
    Credentials fresh = {0};
    bool ok = status && set_token(&fresh, text_at(status, "token"), failure);
    if (ok) {
        fresh.certificate = copy_if_given(text_at(status, "clientCertificateData"));
        fresh.key = copy_if_given(text_at(status, "clientKeyData"));
        adopt(keyring, fresh);
    }
    keyring->plugin_is_due = !ok;
    json_decref(status);
    return ok;
}

/* ---- The keyring ---- */

Keyring *keyring_open(const Profile *profile, Deadline plugin_deadline, Failure *failure)
{
    Keyring *keyring = xcalloc(1, sizeof *keyring);
    keyring->profile = profile;
    keyring->plugin_deadline = plugin_deadline;
    pthread_mutex_init(&keyring->lock, NULL);
    if (!renew_from_settings(keyring, failure)) {
        keyring_close(keyring);
        return NULL;
    }
    /* As in kubectl, any credential in the kubeconfig itself keeps the plugin from running. */
    keyring->uses_plugin = json_at(profile->user, "exec") && !keyring->current.authorization &&
                           !keyring->current.certificate;
    keyring->plugin_is_due = keyring->uses_plugin;
    return keyring;
}

void keyring_close(Keyring *keyring)
{
    if (!keyring)
        return;
    credentials_free(&keyring->current);
    pthread_mutex_destroy(&keyring->lock);
    free(keyring);
}

bool keyring_get(Keyring *keyring, Credentials *credentials, Failure *failure)
{
    bool ok = true;
    pthread_mutex_lock(&keyring->lock);
    if (!keyring->uses_plugin)
        reread_files(keyring);
    else if (keyring->plugin_is_due || (keyring->expiry && time(NULL) >= keyring->expiry))
        ok = renew_from_plugin(keyring, failure);
    if (ok)
        *credentials = (Credentials){
            .authorization = copy_if_given(keyring->current.authorization),
            .certificate = copy_if_given(keyring->current.certificate),
            .key = copy_if_given(keyring->current.key),
            .edition = keyring->current.edition,
        };
    pthread_mutex_unlock(&keyring->lock);
    return ok;
}

bool keyring_reject(Keyring *keyring, unsigned edition)
{
    pthread_mutex_lock(&keyring->lock);
    if (!keyring->uses_plugin)
        reread_files(keyring);
    else if (edition == keyring->current.edition)
        keyring->plugin_is_due = true;
    bool may_differ = keyring->uses_plugin || edition != keyring->current.edition;
    pthread_mutex_unlock(&keyring->lock);
    return may_differ;
}
