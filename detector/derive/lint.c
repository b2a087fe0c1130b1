/*
 * Checks a spec against its CRD, for fields that the CRD lacks and fields that the spec never
 * reads.
 */
#include "derive/lint.h"

void lint_report(Lint *lint, const char *severity, const char *pointer, int offset,
                 const char *message)
{
    json_t *problem = pack(lint->pool, "{sssssssi}", "severity", severity, "message", message,
                           "pointer", pointer, "offset", offset);
    const json_t *earlier;
    EACH_ITEM (earlier, lint->problems)
        if (json_equal(earlier, problem))
            return;
    append(lint->pool, lint->problems, problem);
}

static const char *nearest_property(Pool *pool, const json_t *properties, const char *key)
{
    const char **names = NULL;
    size_t count = 0;
    const char *name;
    const json_t *schema;
    EACH_FIELD (name, schema, properties)
        *PUSH(pool, names, count) = name;
    *PUSH(pool, names, count) = NULL;
    return suggestion(pool, key, names);
}

SchemaField lint_step(Lint *lint, SchemaField from, const char *key, const char *pointer,
                      int offset)
{
    Pool *pool = lint->pool;
    const json_t *properties = dig(from.schema, "properties");
    const json_t *others = dig(from.schema, key ? "additionalProperties" : "items");
    SchemaField to = {key ? path_to_field(pool, from.path, key)
                          : format_text(pool, "%s[*]", from.path),
                      key && field_of(properties, key) ? field_of(properties, key) : others};
    /* A CRD does not describe metadata, because that is the same for every kind. */
    if (same_text(to.path, "metadata") || !json_is_object(to.schema))
        to.schema = NULL;
    if (key && from.schema && !others && !field_of(properties, key) && *from.path &&
        !json_is_true(dig(from.schema, "x-kubernetes-preserve-unknown-fields")))
        lint_report(lint, "error", pointer, offset,
                    format_text(pool, "the CRD has no field %s%s", to.path,
                                nearest_property(pool, properties, key)));
    return to;
}

static void follow_listed_fields(Lint *lint, Clauses clauses, bool counts_as_read)
{
    for (size_t i = 0; i < clauses.count; i++) {
        const Clause *clause = &clauses.items[i];
        SchemaField field = {"", lint->schema};
        for (size_t j = 0; j < clause->path.count; j++)
            field = lint_step(lint, field, clause->path.steps[j], clause->pointer, -1);
        if (counts_as_read)
            put(lint->pool, lint->read, field.path, json_true());
    }
}

static bool is_read_below(const Lint *lint, const char *path)
{
    const char *other;
    const json_t *whole;
    EACH_FIELD (other, whole, lint->read)
        if (starts_with(other, path) && strchr(".[", other[strlen(path)]))
            return true;
    return false;
}

static void report_unread(Lint *lint, SchemaField field)
{
    Pool *pool = lint->pool;
    if (json_is_true(json_object_get(lint->read, field.path)))
        return;
    if (!is_read_below(lint, field.path)) {
        lint_report(
            lint, "warning", "/objects", -1,
            format_text(pool, "%s reaches nothing: read it, or list it under ignored or unchecked",
                        field.path));
        return;
    }
    const char *key;
    const json_t *schema;
    EACH_FIELD (key, schema, dig(field.schema, "properties"))
        report_unread(lint, (SchemaField){path_to_field(pool, field.path, key), schema});
    if (dig(field.schema, "items.properties"))
        report_unread(lint, lint_step(lint, field, NULL, "", -1));
}

static const json_t *schema_of_version(Lint *lint, const json_t *crd, const char *name)
{
    const json_t *shared = dig(crd, "spec.validation.openAPIV3Schema");
    const json_t *version;
    EACH_ITEM (version, dig(crd, "spec.versions"))
        if (same_text(dig_text(version, "name"), name))
            return shared ? shared : dig(version, "schema.openAPIV3Schema");
    if (!same_text(dig_text(crd, "spec.version"), name))
        lint_report(lint, "error", "/resource/versions", -1,
                    format_text(lint->pool, "the CRD has no version %s", name));
    return shared;
}

static void add_missing_fields(Pool *pool, json_t *schema, const json_t *other)
{
    json_t *properties = field_of(schema, "properties");
    const char *key;
    const json_t *field;
    if (!schema || !other || schema == other)
        return;
    EACH_FIELD (key, field, json_is_object(properties) ? field_of(other, "properties") : NULL)
        if (field_of(properties, key))
            add_missing_fields(pool, field_of(properties, key), field);
        else
            put(pool, properties, key, field);
    add_missing_fields(pool, field_of(schema, "items"), field_of(other, "items"));
}

/* One spec serves all of its versions, so it may read a field that only some of them have. */
static const json_t *schema_with_all_fields(Lint *lint, const json_t *crd, const char *name)
{
    json_t *schema = (json_t *)schema_of_version(lint, crd, name);
    const json_t *other;
    EACH_ITEM (other, lint->spec->versions)
        add_missing_fields(lint->pool, schema,
                           schema_of_version(lint, crd, json_string_value(other)));
    return schema;
}

static void check_name(Lint *lint, const json_t *crd, const char *key, const char *path)
{
    const char *actual = text_at(crd, path);
    if (!same_text(dig_text(dig(lint->spec->document, "resource"), key), actual))
        lint_report(lint, "error", pointer_to_key(lint->pool, "/resource", key), -1,
                    format_text(lint->pool, "the CRD's %s is \"%s\"", key, actual));
}

static void lint_against(Lint *lint, const json_t *schema)
{
    lint->schema = schema;
    lint->read = new_object(lint->pool);
    lint_follow_spec(lint);
    follow_listed_fields(lint, lint->spec->ignored, true);
    follow_listed_fields(lint, lint->spec->unchecked, true);
    follow_listed_fields(lint, lint->spec->sensitive_fields, false);
    if (dig(schema, "properties.spec.properties"))
        report_unread(lint, (SchemaField){"spec", dig(schema, "properties.spec")});
}

typedef struct {
    const specdrift_spec *spec;
    const json_t *crd;
} LintCall;

static json_t *lint_job(Pool *pool, const void *context)
{
    const LintCall *call = context;
    Lint lint = {.pool = pool, .spec = call->spec, .problems = new_array(pool)};
    if (!call->crd) {
        lint_against(&lint, NULL);
        return lint.problems;
    }
    const json_t *crd = deep_copy(pool, call->crd);
    if (!same_text(dig_text(crd, "kind"), "CustomResourceDefinition"))
        pool_fail(pool, "kind: expected a CustomResourceDefinition");
    check_name(&lint, crd, "group", "spec.group");
    check_name(&lint, crd, "kind", "spec.names.kind");
    check_name(&lint, crd, "plural", "spec.names.plural");
    const json_t *version;
    EACH_ITEM (version, call->spec->versions)
        lint_against(&lint, schema_with_all_fields(&lint, crd, json_string_value(version)));
    return lint.problems;
}

specdrift_status specdrift_spec_lint(json_t **out, const specdrift_spec *spec, const json_t *crd,
                                     specdrift_error *error)
{
    return pool_run_json(out, lint_job, &(LintCall){spec, crd}, error);
}
