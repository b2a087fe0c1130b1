/* Looks up values in a scanner's spans, and reads an object's names and owners from them. */
#include "manifest/outline.h"

#include "manifest/json_text.h"

Outline outline_of(const JsonScanner *scanner)
{
    return (Outline){scanner, scanner->span_count ? scanner->spans : NULL};
}

static const char *text_of(Outline value)
{
    return value.scanner->text.bytes + value.span->start;
}

static size_t length_of(Outline value)
{
    return value.span && value.span->next ? value.span->end - value.span->start : 0;
}

char outline_type(Outline value)
{
    if (!value.span)
        return 'n';
    return *text_of(value);
}

/* The child after `previous`, or the first if that is NULL. The parent may be partly scanned. */
static const Span *next_child(Outline parent, const Span *previous)
{
    const Span *spans = parent.scanner->spans;
    if (!parent.span || (previous && !previous->next))
        return NULL;
    const Span *child = previous ? spans + previous->next : parent.span + 1;
    size_t end = parent.span->next ? parent.span->next : parent.scanner->span_count;
    return child < spans + end ? child : NULL;
}

typedef int (*CompareText)(const char *a, const char *b, size_t length);

static Outline find_member(Outline object, const char *key, CompareText compare)
{
    Outline found = {object.scanner, NULL};
    if (outline_type(object) != '{')
        return found;
    size_t length = strlen(key);
    for (const Span *child = NULL; (child = next_child(object, child));)
        if (child->start - child->key == length + strlen("\"\":") &&
            compare(object.scanner->text.bytes + child->key + 1, key, length) == 0)
            found.span = child;
    return found;
}

Outline outline_member(Outline object, const char *key)
{
    return find_member(object, key, strncmp);
}

bool outline_has_key_in_any_case(Outline object, const char *key)
{
    return find_member(object, key, strncasecmp).span != NULL;
}

char *outline_string(Outline value)
{
    size_t length = length_of(value);
    if (outline_type(value) != '"' || !length)
        return xstrdup("");
    if (!memchr(text_of(value), '\\', length))
        return xstrndup(text_of(value) + 1, length - 2);
    json_t *string = json_loadb(text_of(value), length, JSON_DECODE_ANY, NULL);
    char *text = xstrdup(string ? json_string_value(string) : "");
    json_decref(string);
    return text;
}

json_t *outline_parse(Outline value)
{
    const char *cause = NULL;
    size_t length = length_of(value);
    return length ? json_text_parse(text_of(value), length, LAST_KEY_WINS, &cause) : NULL;
}

static const char *keep_string(ScannedObject *identity, Outline object, const char *key)
{
    Outline value = outline_member(object, key);
    if (!value.span)
        return "";
    char **kept = APPEND(identity->strings, identity->string_count);
    *kept = outline_string(value);
    return *kept;
}

static void read_owners(ScannedObject *identity, Outline owners)
{
    if (outline_type(owners) != '[')
        return;
    for (Outline owner = {owners.scanner}; (owner.span = next_child(owners, owner.span));) {
        if (outline_type(owner) != '{')
            continue;
        OwnerReference *reference = APPEND(identity->owners, identity->object.owner_count);
        reference->kind = keep_string(identity, owner, "kind");
        reference->name = keep_string(identity, owner, "name");
        reference->uid = keep_string(identity, owner, "uid");
    }
    identity->object.owners = identity->owners;
}

ScannedObject scanned_object_read(const JsonScanner *scanner)
{
    Outline root = outline_of(scanner);
    Outline metadata = outline_member(root, "metadata");
    Outline managed_fields = outline_member(metadata, "managedFields");
    ScannedObject identity = {
        .object = {
            .text = scanner->text.bytes,
            .length = scanner->text.length,
            .managed_fields_at = managed_fields.span ? managed_fields.span->start : 0,
            .managed_fields_length = length_of(managed_fields),
            .file = "",
        }};
    identity.object.api_version = keep_string(&identity, root, "apiVersion");
    identity.object.kind = keep_string(&identity, root, "kind");
    identity.object.namespace = keep_string(&identity, metadata, "namespace");
    identity.object.name = keep_string(&identity, metadata, "name");
    identity.object.uid = keep_string(&identity, metadata, "uid");
    read_owners(&identity, outline_member(metadata, "ownerReferences"));
    return identity;
}

void scanned_object_free(ScannedObject *identity)
{
    for (size_t i = 0; i < identity->string_count; i++)
        free(identity->strings[i]);
    free(identity->strings);
    free(identity->owners);
}
