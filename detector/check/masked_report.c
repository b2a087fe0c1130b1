/* Copies a report without its secrets, or without any value at all. */
#include "check/masked_report.h"

#include "secrets/mask.h"

/*
 * The keys that hold a name, a path, a flag, a word of a fixed set, or more such keys. Any other is
 * taken to quote an object, so a new key is hidden until it is listed here.
 */
static const char *const keys_without_values[] = {
    "apiVersion",    "kind",           "namespace", "name",         "spec",     "verdict",
    "needsUpdating", "objects",        "action",    "restartsPods", "findings", "notes",
    "type",          "path",           "because",   "destructive",  "plan",     "object",
    "waitsFor",      "withheld",       "losesData", "undoesEdits",  "waiver",   "operatorApplies",
    "mayChange",     "mayRestartPods", NULL};

/* A guard on one of these quotes the server's bookkeeping, which may equal a secret by chance. */
static const char *const harmless_guards[] = {"/metadata/uid", "/metadata/generation",
                                              "/metadata/resourceVersion", NULL};

static bool pointer_holds_secret(const Masker *masker, const char *pointer)
{
    Text key = {.pool = masker->pool};
    for (const char *at = pointer; *at; at++) {
        if (*at == '~')
            text_add(&key, *++at == '1' ? "/" : "~");
        else if (*at != '/')
            text_add_bytes(&key, at, 1);
        if (at[1] && at[1] != '/')
            continue;
        if (is_secret_key(masker, text_string(&key)))
            return true;
        key = (Text){.pool = masker->pool};
    }
    return false;
}

static bool patch_holds_secret(const Masker *masker, const json_t *patch)
{
    const json_t *operation;
    EACH_ITEM (operation, patch) {
        const json_t *value = field_of(operation, "value");
        if (!is_one_of(dig_text_or_empty(operation, "path"), harmless_guards) &&
            (mask_value(masker, value) != value ||
             pointer_holds_secret(masker, dig_text_or_empty(operation, "path"))))
            return true;
    }
    return false;
}

static json_t *masked_paths(const Masker *masker, const json_t *paths)
{
    if (!json_is_array(paths))
        return deep_copy(masker->pool, mask_path(masker, paths));
    json_t *copy = new_array(masker->pool);
    const json_t *path;
    EACH_ITEM (path, paths)
        append(masker->pool, copy, masked_paths(masker, path));
    return copy;
}

static json_t *copy_part(Pool *pool, const Masker *masker, const json_t *part);

static void copy_member(Pool *pool, const Masker *masker, json_t *copy, const char *key,
                        const json_t *value)
{
    bool is_patch = same_text(key, "patch");
    if (is_patch && (!masker || patch_holds_secret(masker, value)))
        put(pool, copy, "patchWithheld", json_true());
    else if (!masker && !is_one_of(key, keys_without_values))
        return;
    else if (is_patch)
        put(pool, copy, key, deep_copy(pool, value));
    else if (is_one_of(key, (const char *[]){"expected", "actual", "reliesOn", NULL}))
        put(pool, copy, key, deep_copy(pool, mask_value(masker, value)));
    else if (masker && is_one_of(key, (const char *[]){"path", "because", "undoesEdits", NULL}))
        put(pool, copy, key, masked_paths(masker, value));
    else if (masker && is_one_of(key, (const char *[]){"message", "reason", "withheld", NULL}))
        put(pool, copy, key, deep_copy(pool, mask_message(masker, value)));
    else
        put(pool, copy, key, copy_part(pool, masker, value));
}

/* Without a masker, every value is left out. */
static json_t *copy_part(Pool *pool, const Masker *masker, const json_t *part)
{
    if (!json_is_object(part) && !json_is_array(part))
        return deep_copy(pool, part);
    json_t *copy = json_is_object(part) ? new_object(pool) : new_array(pool);
    const char *key;
    const json_t *child;
    EACH_FIELD (key, child, part)
        copy_member(pool, masker, copy, key, child);
    EACH_ITEM (child, part)
        append(pool, copy, copy_part(pool, masker, child));
    return copy;
}

json_t *report_without_secrets(Pool *pool, const json_t *report, const json_t *secrets)
{
    Masker masker = masker_new(pool, secrets);
    return copy_part(pool, &masker, report);
}

json_t *report_without_values(Pool *pool, const json_t *report)
{
    return copy_part(pool, NULL, report);
}
