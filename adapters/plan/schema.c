/* Finds the fields of an edited resource that its CRD lacks, and fills in the CRD's defaults. */
#include "plan/schema.h"

#include "support/spelling.h"

#include <ctype.h>

static const json_t *schema_for(const json_t *crd, const json_t *resource)
{
    const char *slash = strchr(text_at(resource, "apiVersion"), '/');
    size_t i;
    const json_t *version;
    json_array_foreach (json_at(crd, "spec.versions"), i, version)
        if (slash && equal(text_at(version, "name"), slash + 1))
            return json_at(version, "schema.openAPIV3Schema");
    return NULL;
}

static const json_t *schema_of_member(const json_t *schema, const char *key)
{
    const json_t *declared = json_object_get(json_at(schema, "properties"), key);
    return declared ? declared : json_at(schema, "additionalProperties");
}

/* ---- Defaults ---- */

static void fill_in(const json_t *schema, json_t *value)
{
    const char *key;
    size_t i;
    json_t *part;
    json_object_foreach (json_at(schema, "properties"), key, part)
        if (json_at(part, "default") && json_is_object(value) && !json_object_get(value, key))
            json_object_set_new(value, key, json_deep_copy(json_at(part, "default")));
    json_object_foreach (value, key, part)
        fill_in(schema_of_member(schema, key), part);
    json_array_foreach (value, i, part)
        fill_in(json_at(schema, "items"), part);
}

void apply_defaults(const json_t *crd, json_t *resource)
{
    fill_in(schema_for(crd, resource), resource);
}

/* ---- Unknown fields ---- */

/* A field of the resource, as a chain up to its root. */
typedef struct Field {
    const struct Field *parent;
    const char *key; /* NULL for an item of a list. */
    size_t index;
} Field;

typedef struct {
    const Stored *origin;
    Results *results;
    const json_t *known_words; /* With no CRD, the keys of this map stand in for its fields. */
    bool is_clean;
} Check;

static void spell_out(const Field *field, Buffer *path, Buffer *pointer)
{
    if (!field)
        return;
    spell_out(field->parent, path, pointer);
    if (!field->key) {
        buffer_printf(path, "[%zu]", field->index);
        buffer_printf(pointer, "/%zu", field->index);
        return;
    }
    buffer_printf(path, "%s%s", field->parent ? "." : "", field->key);
    buffer_add_text(pointer, "/");
    for (const char *c = field->key; *c; c++)
        if (*c == '~' || *c == '/')
            buffer_add_text(pointer, *c == '~' ? "~0" : "~1");
        else
            buffer_add(pointer, c, 1);
}

static void report_unknown(Check *check, const Field *field, const char *nearest)
{
    Buffer path = {0}, pointer = {0};
    spell_out(field, &path, &pointer);
    Position at = document_locate(check->origin->file, check->origin->position, pointer.bytes, -1);
    results_add_error(check->results, "%s:%d: %s has no field %s%s%s%s", check->origin->file,
                      at.line, check->origin->kind, path.bytes, nearest ? "; did you mean " : "",
                      nearest ? nearest : "", nearest ? "?" : "");
    check->is_clean = false;
    buffer_free(&path);
    buffer_free(&pointer);
}

static const char *nearest_key(const json_t *map, const char *typed)
{
    Suggestion suggestion = {typed};
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)map, key, value)
        suggestion_consider(&suggestion, key);
    return suggestion.best;
}

static bool is_of_every_object(const json_t *schema, const Field *field)
{
    return (!field->parent || json_is_true(json_at(schema, "x-kubernetes-embedded-resource"))) &&
           (equal(field->key, "apiVersion") || equal(field->key, "kind") ||
            equal(field->key, "metadata") || (!field->parent && equal(field->key, "status")));
}

static void check_against(Check *check, const json_t *schema, const json_t *value, const Field *at)
{
    bool keeps_unknown = json_is_true(json_at(schema, "x-kubernetes-preserve-unknown-fields"));
    const char *key;
    size_t i;
    const json_t *part;
    if (!json_is_object(schema))
        return;
    json_object_foreach ((json_t *)value, key, part) {
        Field field = {at, key};
        if (is_of_every_object(schema, &field))
            continue;
        if (schema_of_member(schema, key))
            check_against(check, schema_of_member(schema, key), part, &field);
        else if (!keeps_unknown)
            report_unknown(check, &field, nearest_key(json_at(schema, "properties"), key));
    }
    json_array_foreach (value, i, part)
        check_against(check, json_at(schema, "items"), part, &(Field){at, NULL, i});
}

bool check_fields(const json_t *crd, const json_t *resource, const Stored *origin, Results *results)
{
    Check check = {origin, results, NULL, true};
    check_against(&check, schema_for(crd, resource), resource, NULL);
    return check.is_clean;
}

/* ---- With no CRD ---- */

/* In a spec's expressions, the name of a field follows a dot. */
static json_t *words_after_dots(const json_t *document)
{
    json_t *words = json_object();
    char *text = must(json_dumps(document, JSON_COMPACT));
    for (const char *at = text; (at = strchr(at, '.'));) {
        size_t length = 0;
        for (at++; isalnum((unsigned char)at[length]) || at[length] == '_';)
            length++;
        json_object_setn_new(words, at, length, json_true());
    }
    free(text);
    return words;
}

/* The user chooses the keys of these, and a short word is near to too many others. */
static bool may_be_misspelt(const Field *field)
{
    const char *map = field->parent->key;
    return strlen(field->key) > 4 && !strcasestr(map, "label") && !strcasestr(map, "annotation") &&
           !strcasestr(map, "selector");
}

static void check_words(Check *check, const json_t *value, const json_t *live, const Field *at)
{
    const char *key;
    const json_t *part;
    json_object_foreach ((json_t *)value, key, part) {
        Field field = {at, key};
        const json_t *old = json_object_get(live, key);
        const char *nearest = nearest_key(check->known_words, key);
        if (json_object_get(check->known_words, key))
            check_words(check, part, old, &field);
        else if (!old && nearest && is_typo_of(key, nearest) && may_be_misspelt(&field))
            report_unknown(check, &field, nearest);
    }
}

bool check_spelling(const Operator *operator_, const json_t *resource, const json_t *live,
                    const Stored *origin, Results *results)
{
    json_t *words = words_after_dots(operator_->document);
    Check check = {origin, results, words, true};
    check_words(&check, json_at(resource, "spec"), json_at(live, "spec"), &(Field){NULL, "spec"});
    json_decref(words);
    return check.is_clean;
}
