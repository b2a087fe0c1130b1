/* Does to an edited resource what the API server would: checks its fields and fills in defaults. */
#include "plan/internal.h"

#include "base/path.h"
#include "check/error_conditions.h"
#include "crd/crd.h"
#include "regex/regex.h"
#include "support/spelling.h"

#include <ctype.h>

static void report_at(const EditCheck *check, const char *pointer, const char *message)
{
    const Stored *origin = check->origin;
    Position at = document_locate(origin->file, origin->position, pointer, -1);
    results_add_error(check->results, "%s:%d: %s %s", origin->file, at.line, origin->kind, message);
}

static const char *pointer_to(Pool *pool, const Location *at)
{
    if (!at)
        return "";
    const char *parent = pointer_to(pool, at->parent);
    return at->key ? pointer_to_key(pool, parent, at->key)
                   : pointer_to_index(pool, parent, at->index);
}

static const char *nearest_key(const json_t *map, const char *typed)
{
    Suggestion nearest = {typed};
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, map)
        suggestion_consider(&nearest, key);
    return nearest.best;
}

/* Always gives false. */
static bool report_unknown(Pool *pool, const EditCheck *check, const Location *at,
                           const char *nearest)
{
    report_at(check, pointer_to(pool, at),
              format_text(pool, "has no field %s%s", schema_path(pool, at),
                          nearest ? format_text(pool, "; did you mean %s?", nearest) : ""));
    return false;
}

/* ---- With a CRD ---- */

static bool has_known_fields(Pool *pool, const EditCheck *check, SchemaNode node,
                             const json_t *value, const Location *at)
{
    bool ok = true;
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, node.schema ? value : NULL) {
        Location field = {at, key};
        if (!at && same_text(key, "status"))
            continue;
        if (schema_field(node, key).dropped)
            ok = report_unknown(pool, check, &field,
                                nearest_key(field_of(node.schema, "properties"), key));
        else
            ok &= has_known_fields(pool, check, schema_field(node, key), part, &field);
    }
    EACH_ITEM (part, value)
        ok &= has_known_fields(pool, check, schema_items(node), part,
                               &(Location){at, NULL, part_index});
    return ok;
}

static json_t *with_defaults(Pool *pool, const CrdVersion *version, const json_t *resource)
{
    json_t *stored = schema_coerce(&(Coercion){pool, .defaults = true}, version->node, resource);
    put(pool, stored, "metadata", field_of(resource, "metadata"));
    put(pool, stored, "status", field_of(resource, "status"));
    return stored;
}

/* Of the rules in CEL, only the usual one for an immutable field is evaluated. */
static bool is_immutable(Pool *pool, const json_t *schema)
{
    const json_t *entry;
    EACH_ITEM (entry, field_of(schema, VALIDATION_RULES)) {
        Text rule = {.pool = pool};
        for (const char *at = text_at(entry, "rule"); *at; at++)
            if (!strchr(" \t\n", *at))
                text_add_format(&rule, "%c", *at);
        if (same_text(text_string(&rule), "self==oldSelf") ||
            same_text(text_string(&rule), "oldSelf==self"))
            return true;
    }
    return false;
}

/* The rule takes two sets, or two keyed lists, for equal whatever their order. */
static bool is_only_reordered(const json_t *schema, const json_t *value, const json_t *old)
{
    const char *type = text_at(schema, "x-kubernetes-list-type");
    const json_t *item;
    EACH_ITEM (item, value)
        if (!has_item(old, item))
            return false;
    return (same_text(type, "set") || same_text(type, "map")) &&
           json_array_size(value) == json_array_size(old);
}

/* The server lets an invalid value stay as long as it does not change. */
static const char *why_refused(Pool *pool, const json_t *schema, const json_t *value,
                               const json_t *old, const Location *at)
{
    if (!schema || same_json(value, old))
        return NULL;
    if (old && is_immutable(pool, schema) && !is_only_reordered(schema, value, old))
        return format_text(pool, "%s cannot change once it is set", schema_path(pool, at));
    const char *key, *error = NULL;
    const json_t *part;
    EACH_FIELD (key, part, value)
        error = error ? error
                      : why_refused(pool, schema_of_key(schema, key), part, field_of(old, key),
                                    &(Location){at, key});
    EACH_ITEM (part, value)
        error = error ? error
                      : why_refused(pool, field_of(schema, "items"), part,
                                    item_with_same_keys(old, part, schema),
                                    &(Location){at, NULL, part_index});
    if (error)
        return error;
    error = schema_validate(pool, schema, value, at).error;
    bool has_parts = json_is_object(value) || field_of(schema, "x-kubernetes-list-map-keys");
    return has_parts && same_text(error, schema_validate(pool, schema, old, at).error) ? NULL
                                                                                       : error;
}

static const char *why_invalid(Pool *pool, const CrdVersion *version, const json_t *stored,
                               const json_t *live)
{
    const char *key, *error = NULL;
    const json_t *part;
    EACH_FIELD (key, part, stored)
        if (!error && is_content_key(key))
            error = why_refused(pool, schema_of_key(version->schema, key), part,
                                field_of(live, key), &(Location){NULL, key});
    return error;
}

const json_t *schema_for(const json_t *crd, const json_t *resource)
{
    const char *slash = strchr(name_of(resource).api_version, '/');
    const json_t *version;
    EACH_ITEM (version, slash ? dig(crd, "spec.versions") : NULL)
        if (same_text(text_at(version, "name"), slash + 1))
            return dig(version, "schema.openAPIV3Schema");
    return NULL;
}

/* An error of the schema starts with the path of its field. */
static const char *pointer_in(Pool *pool, const char *error)
{
    Path path;
    path_parse(pool, copy_bytes(pool, error, strcspn(error, " ")), &path);
    const char *pointer = "";
    for (size_t i = 0; i < path.count && path.steps[i]; i++)
        pointer = pointer_to_key(pool, pointer, path.steps[i]);
    return pointer;
}

static json_t *checked_by_crd(Pool *pool, const EditCheck *check)
{
    Crd crd = crd_read(pool, check->crd, "its CRD");
    const char *api_version = check->origin->api_version, *slash = strchr(api_version, '/');
    const CrdVersion *version = slash ? crd_version(&crd, slash + 1) : NULL;
    if (!version || !version->served)
        pool_fail_at(pool, "/apiVersion", -1, "the CRD %s does not serve %s", crd.name,
                     api_version);
    if (!has_known_fields(pool, check, version->node, check->edited, NULL))
        return json_null();
    json_t *stored = with_defaults(pool, version, check->overlaid);
    const char *error = why_invalid(pool, version, stored, check->live);
    if (error)
        pool_fail_at(pool, pointer_in(pool, error), -1, "%s", error);
    return stored;
}

/* ---- With no CRD ---- */

/* In a spec's expressions, the name of a field follows a dot. */
json_t *words_after_dots(Pool *pool, const json_t *document)
{
    json_t *words = new_object(pool);
    for (const char *at = encode_json(pool, document); (at = strchr(at, '.'));) {
        size_t length = 0;
        for (at++; is_name_character(at[length]);)
            length++;
        put(pool, words, copy_bytes(pool, at, length), json_true());
    }
    return words;
}

/* The user chooses the keys of these, and a short word is near to too many others. */
static bool may_be_misspelt(const Location *field)
{
    const char *map = field->parent->key;
    return strlen(field->key) > 4 && !strcasestr(map, "label") && !strcasestr(map, "annotation") &&
           !strcasestr(map, "selector");
}

static bool is_spelt_right(Pool *pool, const EditCheck *check, const json_t *words,
                           const json_t *value, const json_t *live, const Location *at)
{
    bool ok = true;
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, value) {
        Location field = {at, key};
        const json_t *old = json_object_get(live, key);
        const char *nearest = nearest_key(words, key);
        if (json_object_get(words, key))
            ok &= is_spelt_right(pool, check, words, part, old, &field);
        else if (!old && nearest && is_typo_of(key, nearest) && may_be_misspelt(&field))
            ok = report_unknown(pool, check, &field, nearest);
    }
    return ok;
}

/* A spec reads nothing beside these, so such a field is most often indented wrongly. */
static bool has_nothing_beside_spec(Pool *pool, const EditCheck *check)
{
    bool ok = true;
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, check->edited)
        if (is_content_key(key) && !same_text(key, "spec") && !json_object_get(check->live, key))
            ok = report_unknown(pool, check, &(Location){NULL, key}, NULL);
    return ok;
}

/* ---- Either ---- */

static bool has_known_metadata(Pool *pool, const EditCheck *check)
{
    static const char *const known[] = {"name",
                                        "generateName",
                                        "namespace",
                                        "labels",
                                        "annotations",
                                        "finalizers",
                                        "uid",
                                        "ownerReferences",
                                        "resourceVersion",
                                        "generation",
                                        "creationTimestamp",
                                        "selfLink",
                                        "deletionTimestamp",
                                        "deletionGracePeriodSeconds",
                                        "managedFields",
                                        NULL};
    bool ok = true;
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, dig(check->edited, "metadata"))
        if (!is_one_of(key, known))
            ok = report_unknown(pool, check, &(Location){&(Location){NULL, "metadata"}, key}, NULL);
    return ok;
}

#define DNS_LABEL "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
#define SUBDOMAIN DNS_LABEL "(\\." DNS_LABEL ")*"
#define LABEL_WORD "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
#define LABEL_RULE                                                                                 \
    "at most 63 letters, digits, '-', '_' or '.', with a letter or a digit at each end"

enum { LONGEST_LABEL = 63, LONGEST_SUBDOMAIN = 253, MOST_ANNOTATION_BYTES = 256 * 1024 };

static bool has_form(Pool *pool, const char *text, const char *form, size_t longest)
{
    int64_t work = INT64_MAX;
    const char *pattern = format_text(pool, "^(%s)$", form);
    return strlen(text) <= longest && regex_search(regex_compile(pool, pattern, strlen(pattern)),
                                                   text, strlen(text), &work) == ANSWER_YES;
}

/* The domain of an annotation's key may have capitals, and that of a label's may not. */
static bool is_qualified_name(Pool *pool, const char *key, bool is_label)
{
    const char *slash = strchr(key, '/');
    char *domain = (char *)copy_bytes(pool, key, slash ? (size_t)(slash - key) : 0);
    for (char *at = domain; !is_label && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return has_form(pool, slash ? slash + 1 : key, LABEL_WORD, LONGEST_LABEL) &&
           (!slash || has_form(pool, domain, SUBDOMAIN, LONGEST_SUBDOMAIN));
}

static void require_valid_entries(Pool *pool, const json_t *resource, const char *map)
{
    bool is_label = same_text(map, "labels");
    const char *key, *pointer = pointer_to_key(pool, "/metadata", map);
    const json_t *entries = field_of(dig(resource, "metadata"), map), *value;
    size_t size = 0;
    if (entries && !json_is_object(entries))
        pool_fail_at(pool, pointer, -1, "metadata.%s must be a map", map);
    EACH_FIELD (key, value, entries) {
        const char *text = json_is_null(value) ? "" : json_string_value(value);
        const char *fault = !is_qualified_name(pool, key, is_label)
                                ? "needs as its key, after any domain and '/', " LABEL_RULE
                            : !text ? "must be a string; put it in quotes"
                            : is_label && *text && !has_form(pool, text, LABEL_WORD, LONGEST_LABEL)
                                ? "must be " LABEL_RULE
                                : NULL;
        if (fault)
            pool_fail_at(pool, pointer_to_key(pool, pointer, key), -1, "%s %s",
                         path_to_field(pool, path_to_field(pool, "metadata", map), key), fault);
        size += strlen(key) + json_string_length(value);
    }
    if (!is_label && size > MOST_ANNOTATION_BYTES)
        pool_fail_at(pool, pointer, -1, "metadata.annotations may hold at most 256 KiB");
}

static void require_valid_metadata(Pool *pool, const json_t *resource)
{
    Identity name = name_of(resource);
    if (!has_form(pool, name.name, SUBDOMAIN, LONGEST_SUBDOMAIN))
        pool_fail_at(pool, "/metadata/name", -1, "metadata.name must be a DNS name in lower case");
    if (*name.namespace && !has_form(pool, name.namespace, DNS_LABEL, LONGEST_LABEL))
        pool_fail_at(pool, "/metadata/namespace", -1,
                     "metadata.namespace must be a DNS label in lower case");
    require_valid_entries(pool, resource, "labels");
    require_valid_entries(pool, resource, "annotations");
}

/* It gives JSON's null once it has reported an error. */
static json_t *check_job(Pool *pool, const void *context)
{
    const EditCheck *check = context;
    const Operator *operator_ = check->operator_;
    require_valid_metadata(pool, check->edited);
    if (!has_known_metadata(pool, check) || (!check->crd && !has_nothing_beside_spec(pool, check)))
        return json_null();
    if (!check->crd && operator_ &&
        !is_spelt_right(pool, check, words_after_dots(pool, operator_->document),
                        dig(check->edited, "spec"), dig(check->live, "spec"),
                        &(Location){NULL, "spec"}))
        return json_null();
    json_t *stored = check->crd ? checked_by_crd(pool, check) : check->overlaid;
    /* A condition that reports an error speaks of the spec before the edit. */
    if (operator_ && json_is_object(stored) &&
        !same_json(dig(stored, "spec"), dig(check->live, "spec")))
        return without_error_conditions(pool, operator_->spec, stored);
    return stored;
}

json_t *resource_as_stored(const EditCheck *check)
{
    json_t *stored = NULL;
    specdrift_error error;
    if (pool_run_json(&stored, check_job, check, &error) != SPECDRIFT_OK)
        report_at(check, error.pointer, error.message);
    return json_is_object(stored) ? stored : NULL;
}
