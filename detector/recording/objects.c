/* Answers small questions about an operator's objects. */
#include "recording/objects.h"

#include "kinds/data.h"

bool is_history_kind(const char *kind)
{
    return is_one_of(kind, (const char *[]){"Job", "Pod", "ControllerRevision", NULL});
}

/* A Secret may be the only copy of a key. */
bool may_be_kept_on_purpose(const json_t *object, const json_t *others)
{
    return same_text(dig_text(object, "kind"), "Secret") || why_deletion_loses_data(object, others);
}

json_t *find_named(const json_t *list, Identity identity)
{
    json_t *entry;
    EACH_ITEM (entry, list)
        if (same_text(dig_text(entry, "kind"), identity.kind) &&
            same_text(dig_text(entry, dig(entry, "metadata") ? "metadata.name" : "name"),
                      identity.name))
            return entry;
    return NULL;
}

bool has_secret(const json_t *list)
{
    const json_t *entry;
    EACH_ITEM (entry, list)
        if (same_text(dig_text(entry, "kind"), "Secret"))
            return true;
    return false;
}

bool is_content_key(const char *key)
{
    return !is_one_of(key, (const char *[]){"apiVersion", "kind", "metadata", "status", NULL});
}
