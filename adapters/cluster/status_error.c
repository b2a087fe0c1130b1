/* Classifies the Status that the API server sends with an error, and describes its cause. */
#include "cluster/status_error.h"

#include "cluster/redaction.h"
#include "manifest/json_text.h"

enum { MAX_CAUSES_SHOWN = 4 };

#define OIDC_ADVICE                                                                                \
    "; specdrift does not refresh an OIDC id-token, so run `kubectl auth whoami` to renew it, or " \
    "use an exec plugin such as kubelogin"

/*
 * Skip an opening such as `deployments.apps "name" is forbidden: `, because our own message already
 * names the object.
 */
static const char *after_subject(const char *message)
{
    static const char *const verdicts[] = {" is forbidden: ", " is invalid: "};
    if (starts_with(message, "forbidden: "))
        return message + strlen("forbidden: ");
    const char *rest = message + strcspn(message, " ");
    const char *end_of_name = starts_with(rest, " \"") ? strchr(rest + 2, '"') : NULL;
    if (end_of_name)
        rest = end_of_name + 1;
    for (size_t i = 0; i < COUNT_OF(verdicts); i++)
        if (starts_with(rest, verdicts[i]))
            return rest + strlen(verdicts[i]);
    return message;
}

/*
 * Whether the authorizer wrote the message. It then names only the user, the verb, the resource and
 * the scope, so it is safe to show.
 */
static bool is_about_rights(const char *message)
{
    return starts_with(message, "User \"") && strstr(message, "\" cannot ");
}

/*
 * In a denial by an admission webhook or policy, the point where its name ends and its free text
 * begins. NULL for any other message.
 */
static const char *end_of_denial(const char *message)
{
    bool is_admission = starts_with(message, "admission webhook ") ||
                        starts_with(message, "ValidatingAdmissionPolicy ");
    return is_admission ? strstr(message, " denied ") : NULL;
}

static void add_causes(Buffer *text, const json_t *causes, const json_t *patch)
{
    size_t count = json_array_size(causes);
    for (size_t i = 0; i < count && i < MAX_CAUSES_SHOWN; i++) {
        const json_t *cause = json_array_get(causes, i);
        const char *field = text_at(cause, "field");
        buffer_printf(text, "%s%s%s", i ? "; " : "", field, *field ? ": " : "");
        buffer_add_redacted(text, text_at(cause, "message"), patch);
    }
    if (count > MAX_CAUSES_SHOWN)
        buffer_printf(text, "; and %zu more", count - MAX_CAUSES_SHOWN);
}

/* A body that is not a Status could hold anything, so none of it is shown. */
static void state_cause(const StatusError *error, const json_t *status, Failure *failure)
{
    json_t *patch = error->patch ? json_loads(error->patch, JSON_ALLOW_NUL, NULL) : NULL;
    const json_t *causes = dig(status, "details.causes");
    Buffer cause = {0};
    if (json_array_size(causes))
        add_causes(&cause, causes, patch);
    else
        buffer_add_redacted(&cause, after_subject(text_at(status, "message")), patch);
    failed(failure, "the server answered %ld%s%s", error->code, cause.length ? ": " : "",
           cause.length ? cause.bytes : "");
    buffer_free(&cause);
    json_decref(patch);
}

static bool is_version_too_new(const json_t *status)
{
    const json_t *cause = json_array_get(dig(status, "details.causes"), 0);
    return same_text(text_at(cause, "reason"), "ResourceVersionTooLarge");
}

static Reply classify_error(const StatusError *error, const json_t *status)
{
    long code = error->code;
    if (code == 404)
        return REPLY_NOT_FOUND;
    /* Admission answers 403 too, as when a volume may not grow. More rights would not help. */
    if (code == 403)
        return error->patch && status ? REPLY_REFUSED : REPLY_FORBIDDEN;
    /* A patch's failed "test" gives a 422 with no causes; a failed validation always has some. */
    if (code == 422 && error->patch && !json_array_size(dig(status, "details.causes")))
        return REPLY_STALE;
    if (code == 409 || code == 410 || is_version_too_new(status))
        return REPLY_STALE;
    bool is_final = code / 100 == 4 && code != 401 && code != 407 && code != 408 && code != 429;
    return is_final ? REPLY_REFUSED : REPLY_FAILED;
}

static void state_missing_right(const StatusError *error, Failure *failure)
{
    failed(failure, "forbidden: user \"%s\" needs the right to %s it", error->user, error->verb);
}

static Reply explain_status(const StatusError *error, const json_t *status, Failure *failure)
{
    const char *message = after_subject(text_at(status, "message"));
    const char *denial = end_of_denial(message);
    if (denial) {
        failed(failure, "%.*s denied it (its reason is left out, as it may quote the object)",
               (int)(denial - message), message);
        return REPLY_REFUSED;
    }
    if (error->code == 403 && is_about_rights(message)) {
        failed(failure, "forbidden: %s", message);
        return REPLY_FORBIDDEN;
    }

    Reply reply = classify_error(error, status);
    if (reply == REPLY_FORBIDDEN)
        state_missing_right(error, failure);
    else if (reply == REPLY_NOT_FOUND)
        failed(failure, "not found");
    else if (reply == REPLY_STALE && error->patch)
        failed(failure, "it has changed since it was read");
    else if (error->code == 401)
        failed(failure, "the server did not accept the credentials (401 Unauthorized)%s",
               error->has_oidc_token ? OIDC_ADVICE : "");
    else if (error->code / 100 == 3)
        failed(failure, "the server answered %ld, and redirects are not followed", error->code);
    else
        state_cause(error, status, failure);
    return reply;
}

Reply status_error_explain(const StatusError *error, Failure *failure)
{
    const char *unreadable;
    json_t *body = error->length
                       ? json_text_parse(error->body, error->length, LAST_KEY_WINS, &unreadable)
                       : NULL;
    const json_t *status = same_text(text_at(body, "kind"), "Status") ? body : NULL;
    StatusError coded = *error;
    if (!coded.code)
        coded.code = (long)json_integer_value(dig(status, "code"));
    Reply reply = explain_status(&coded, status, failure);
    if (error->hides_message && reply == REPLY_FORBIDDEN)
        state_missing_right(error, failure);
    else if (error->hides_message && status && coded.code != 401)
        failed(failure, "the server answered %ld; a run without --hide-values gives its message",
               coded.code);
    json_decref(body);
    return reply;
}
