/* Builds, frees and parses the store's record of one object. */
#include "store/entry.h"

#include "kinds/managers.h"
#include "store/compress_by_kind.h"

#include <malloc.h>

/* This looks at the text alone, since managedFields are parsed only for the few objects that need
 * it. */
static bool names_persons_tool(const RawObject *object)
{
    static const char key[] = "\"manager\"";
    const char *at = object->text + object->managed_fields_at;
    const char *end = at + object->managed_fields_length;
    while ((at = memmem(at, (size_t)(end - at), key, strlen(key)))) {
        at += strlen(key);
        const char *name = memchr(at, '"', (size_t)(end - at));
        const char *close = name ? memchr(name + 1, '"', (size_t)(end - name - 1)) : NULL;
        char manager[32] = "";
        if (close)
            snprintf(manager, sizeof manager, "%.*s", (int)(close - name - 1), name + 1);
        if (is_persons_tool(manager))
            return true;
    }
    return false;
}

Entry *entry_new(Interner *interner, const RawObject *object, Compressed *compressed)
{
    size_t count = object->owner_count;
    size_t uid_size = strlen(object->uid) + 1;
    Entry *entry =
        xcalloc(1, sizeof *entry + count * (sizeof(Ownership) + sizeof(OwnerReference)) + uid_size);
    OwnerReference *owners = (OwnerReference *)(entry->ownerships + count);
    for (size_t i = 0; i < count; i++) {
        entry->ownerships[i].entry = entry;
        owners[i].kind = interner_hold(interner, object->owners[i].kind);
        owners[i].name = interner_hold(interner, object->owners[i].name);
        owners[i].uid = interner_hold(interner, object->owners[i].uid);
    }
    Stored *stored = &entry->stored;
    stored->api_version = interner_hold(interner, object->api_version);
    stored->kind = interner_hold(interner, object->kind);
    stored->namespace = interner_hold(interner, object->namespace);
    stored->name = interner_hold(interner, object->name);
    stored->uid = memcpy(owners + count, object->uid, uid_size);
    stored->owners = owners;
    stored->owner_count = count;
    stored->file = interner_hold(interner, object->file);
    stored->position = object->position;
    stored->has_managed_fields = object->managed_fields_length > 0;
    stored->is_edited_by_hand = stored->has_managed_fields && names_persons_tool(object);
    entry->compressed = compressed;
    entry->length = (uint32_t)object->length;
    entry->managed_fields_at = (uint32_t)object->managed_fields_at;
    entry->managed_fields_length = (uint32_t)object->managed_fields_length;
    return entry;
}

void entry_free(Interner *interner, Entry *entry)
{
    const Stored *stored = &entry->stored;
    for (size_t i = 0; i < stored->owner_count; i++) {
        interner_release(interner, stored->owners[i].kind);
        interner_release(interner, stored->owners[i].name);
        interner_release(interner, stored->owners[i].uid);
    }
    interner_release(interner, stored->api_version);
    interner_release(interner, stored->kind);
    interner_release(interner, stored->namespace);
    interner_release(interner, stored->name);
    interner_release(interner, stored->file);
    free(entry->compressed);
    free(entry);
}

size_t entry_size(const Entry *entry)
{
    return malloc_usable_size((void *)entry) + malloc_usable_size(entry->compressed) +
           strlen(entry->stored.name);
}

/* The object's text goes into `text`, which the caller frees. */
static RawObject decompressed(const Entry *entry, Buffer *text)
{
    const Stored *stored = &entry->stored;
    RawObject object = {
        .api_version = stored->api_version,
        .kind = stored->kind,
        .namespace = stored->namespace,
        .name = stored->name,
        .uid = stored->uid,
        .owners = stored->owners,
        .owner_count = stored->owner_count,
        .length = entry->length,
        .managed_fields_at = entry->managed_fields_at,
        .managed_fields_length = entry->managed_fields_length,
        .file = stored->file,
        .position = stored->position,
    };
    decompress_object(entry->compressed, &object, text);
    object.text = text->bytes;
    return object;
}

bool entry_mentions(const Entry *entry, const char *word)
{
    Buffer text = {0};
    RawObject object = decompressed(entry, &text);
    bool is_found = memmem(object.text, object.length, word, strlen(word));
    buffer_free(&text);
    return is_found;
}

json_t *entry_parse(const Entry *entry, bool with_managed_fields, Failure *failure)
{
    Buffer text = {0};
    RawObject object = decompressed(entry, &text);
    json_t *json = raw_object_parse(&object, with_managed_fields, failure);
    buffer_free(&text);
    return json;
}
