/* Loads a spec: checks its document and compiles it into a specdrift_spec. */
#include "derive/spec.h"

#include "derive/spec_keys.h"
#include "regex/regex.h"

static Clause read_clause(const Scope *scope, Part entry, const char *text_key, bool needs_if)
{
    Part condition = needs_if ? part_required(entry, "if") : part_field(entry, "if");
    return (Clause){.condition = compile_expression(scope, condition),
                    .text = part_required_text(entry, text_key)};
}

static Clause read_skip_or_refuse(const Scope *scope, Part entry)
{
    part_allow_keys(entry, spec_keys[SECTION_SKIP_OR_REFUSE].keys);
    return read_clause(scope, entry, "reason", true);
}

static Clause read_release(const Scope *scope, Part entry)
{
    part_allow_keys(entry, spec_keys[SECTION_RELEASE].keys);
    Clause release = read_clause(scope, entry, "name", false);
    release.versions = part_as_text_list(part_field(entry, "versions")).json;
    Part evidence = part_field(entry, "evidence");
    if (evidence.json && !is_one_of(part_text(evidence), (const char *[]){"run", "read", NULL}))
        part_fail(evidence, "expected run or read");
    return release;
}

static Clause read_field(const Scope *scope, Part path)
{
    (void)scope;
    return (Clause){.path = part_path(path), .field = part_text(path), .pointer = path.pointer};
}

static IntendedPlace read_intended_place(Part place)
{
    part_allow_keys(place, spec_keys[SECTION_INTENDED].keys);
    return (IntendedPlace){part_required_text(place, "kind"),
                           part_path(part_required(place, "path"))};
}

static Clause read_ignored(const Scope *scope, Part entry)
{
    if (!json_is_object(entry.json))
        return read_field(scope, entry);
    part_allow_keys(entry, spec_keys[SECTION_IGNORED_OR_UNCHECKED].keys);
    Clause clause = read_field(scope, part_required(entry, "path"));
    clause.condition = compile_expression(scope, part_field(entry, "if"));
    clause.text = part_text(part_field(entry, "reason"));
    Part intended = part_as_list(part_field(entry, "intended"));
    for (size_t i = 0; i < json_array_size(intended.json); i++)
        *PUSH(scope->pool, clause.intended, clause.intended_count) =
            read_intended_place(part_item(intended, i));
    return clause;
}

static Clauses read_clauses(const Scope *scope, Part list, Clause (*read)(const Scope *, Part))
{
    Clauses clauses = {0};
    for (size_t i = 0; i < json_array_size(part_as_list(list).json); i++)
        *PUSH(scope->pool, clauses.items, clauses.count) = read(scope, part_item(list, i));
    return clauses;
}

static const char *plain_text(Part map, const char *key)
{
    const char *text = part_required_text(map, key);
    if (strstr(text, "${"))
        part_fail(part_field(map, key), "it cannot hold an expression");
    return text;
}

Address spec_read_address(const Scope *scope, Part object, Part naming)
{
    Part name = part_field(naming, "name");
    Part namespace = part_field(naming, "namespace");
    const char *kind = plain_text(object, "kind");
    return (Address){
        .api_version = plain_text(object, "apiVersion"),
        .kind = kind,
        .name = name.json ? template_compile(scope, name) : NULL,
        .namespace = namespace.json ? template_compile(scope, namespace) : NULL,
        .metadata_only = same_text(kind, "Secret"),
    };
}

static ObjectTemplate read_object(const Scope *scope, Part part)
{
    static const char *const directives[] = {
        "$if", "$each", "$as", "$restartLosesData", "$dataLocation", "$clusterScoped", NULL};
    Part metadata = part_required(part, "metadata");
    part_required_text(metadata, "name");
    ObjectTemplate object = {.range = compile_expression(scope, part_field(part, "$each"))};
    Local item = {object.range ? part_required_text(part, "$as") : NULL, NULL};
    Scope inner = *scope;
    inner.locals = object.range ? &item : NULL;
    object.condition = compile_expression(&inner, part_field(part, "$if"));
    object.address = spec_read_address(&inner, part, metadata);
    object.address.cluster_scoped = part_flag(part_field(part, "$clusterScoped"), false);
    if (object.address.metadata_only && (dig(part.json, "data") || dig(part.json, "stringData")))
        part_fail(part, "only the metadata of a Secret is read, so leave its data out");
    object.restart_loses_data = compile_expression(&inner, part_field(part, "$restartLosesData"));
    Part location = part_field(part, "$dataLocation");
    object.data_location = location.json ? template_compile(&inner, location) : NULL;
    object.body = template_compile_without(&inner, part, directives);
    return object;
}

static void read_objects(specdrift_spec *spec, const Scope *scope, Part document)
{
    Part list = part_as_list(part_required(document, "objects"));
    json_t *kinds = new_array(scope->pool);
    for (size_t i = 0; i < json_array_size(list.json); i++) {
        ObjectTemplate object = read_object(scope, part_item(list, i));
        *PUSH(scope->pool, spec->objects, spec->object_count) = object;
        append(scope->pool, kinds, new_text(scope->pool, object.address.kind));
    }
    if (spec->object_count == 0)
        part_fail(list, "it is empty");
    Part exhaustive = part_as_text_list(part_field(document, "exhaustive"));
    spec->exhaustive = exhaustive.json;
    for (size_t i = 0; i < json_array_size(exhaustive.json); i++)
        if (!has_text_item(kinds, part_text(part_item(exhaustive, i))))
            part_fail(part_item(exhaustive, i), "no object of the spec has this kind");
}

static void read_resource(specdrift_spec *spec, Part resource)
{
    part_allow_keys(resource, spec_keys[SECTION_RESOURCE].keys);
    spec->group = part_required_text(resource, "group");
    spec->kind = part_required_text(resource, "kind");
    part_required_text(resource, "plural");
    spec->versions = part_as_text_list(part_required(resource, "versions")).json;
    if (json_array_size(spec->versions) == 0)
        part_fail(part_field(resource, "versions"), "it is empty");
    spec->namespace = part_text(part_field(resource, "objectsIn"));
}

static const json_t *read_text_map(Part map)
{
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, part_as_map(map).json)
        part_required_text(map, key);
    return json_object_size(map.json) ? map.json : NULL;
}

static void read_operator(specdrift_spec *spec, Part part)
{
    if (!part.json)
        return;
    part_allow_keys(part, spec_keys[SECTION_OPERATOR].keys);
    OperatorDeployment found = {
        part_text(part_field(part, "name")), read_text_map(part_field(part, "labels")),
        part_text(part_field(part, "image")), part_text(part_field(part, "watches")),
        read_text_map(part_field(part, "params"))};
    if (!found.name && !found.labels)
        part_fail(part, "it needs the name or the labels of the operator's Deployment");
    if (found.image && !regex_compile(part.pool, found.image, strlen(found.image)))
        part_fail(part_field(part, "image"), "the pattern is malformed, or not supported");
    const char *param;
    const json_t *variable;
    EACH_FIELD (param, variable, found.params)
        if (!is_one_of(param, spec->params))
            part_fail(part_field(part_field(part, "params"), param), "there is no such param%s",
                      suggestion(part.pool, param, spec->params));
    spec->operator_deployment = found;
}

static ErrorCondition read_error_condition(Scope scope, Part entry)
{
    part_allow_keys(entry, spec_keys[SECTION_ERROR_CONDITION].keys);
    const char *status = dig_text(entry.json, "status");
    if (!is_one_of(status, (const char *[]){"True", "False", "Unknown", NULL}))
        part_fail(part_required(entry, "status"),
                  "expected \"True\", \"False\" or \"Unknown\", in quotes");
    scope.locals = &(Local){"condition", NULL};
    return (ErrorCondition){part_required_text(entry, "type"), status,
                            compile_expression(&scope, part_field(entry, "if"))};
}

static void read_error_conditions(specdrift_spec *spec, const Scope *scope, Part list)
{
    for (size_t i = 0; i < json_array_size(part_as_list(list).json); i++) {
        ErrorCondition condition = read_error_condition(*scope, part_item(list, i));
        *PUSH(scope->pool, spec->error_conditions, spec->error_condition_count) = condition;
    }
}

static void read_heading(specdrift_spec *spec, Part document)
{
    part_format(document, 1);
    part_allow_keys(document, spec_keys[SECTION_SPEC].keys);
    spec->name = part_required_text(document, "name");
    if (spec->name[strspn(spec->name, "abcdefghijklmnopqrstuvwxyz0123456789-")])
        part_fail(part_field(document, "name"), "use only lower-case letters, digits and -");
    part_text(part_field(document, "description"));
    part_as_text_list(part_field(document, "verified"));
    part_text(part_field(document, "revertAdvice"));
    spec->ready_condition = part_text(part_field(document, "readyCondition"));
    spec->trusts_operator = part_flag(part_field(document, "trustOperator"), true);
    spec->managers = part_as_text_list(part_field(document, "managers")).json;
    read_resource(spec, part_required(document, "resource"));
}

static void compile_spec(specdrift_spec *spec, const json_t *json)
{
    Part document = part_root(&spec->pool, spec->document = json, "the spec");
    read_heading(spec, document);
    Scope scope = spec_define_names(spec, document);
    read_operator(spec, part_field(document, "operator"));
    read_error_conditions(spec, &scope, part_field(document, "errorConditions"));
    spec->releases = read_clauses(&scope, part_field(document, "releases"), read_release);
    spec->skips = read_clauses(&scope, part_field(document, "skip"), read_skip_or_refuse);
    spec->refusals = read_clauses(&scope, part_field(document, "refuse"), read_skip_or_refuse);
    spec->ignored = read_clauses(&scope, part_field(document, "ignored"), read_ignored);
    spec->unchecked = read_clauses(&scope, part_field(document, "unchecked"), read_ignored);
    spec->sensitive_fields = read_clauses(&scope, part_field(document, "sensitive"), read_field);
    for (size_t i = 0; i < spec->sensitive_fields.count; i++)
        sensitive_add(&spec->pool, &spec->sensitive, spec->sensitive_fields.items[i].path);
    spec->version = compile_expression(&scope, part_field(document, "version"));
    spec->owns = compile_expression(&scope, part_field(document, "owns"));
    read_objects(spec, &scope, document);
    for (const Definition *each = spec->definitions;
         each < spec->definitions + spec->definition_count; each++)
        spec->reads_crd |= each->is_used && same_text(each->name, "declares");
}

typedef struct {
    specdrift_spec *spec;
    const json_t *document;
    const char *builtin_name;
} Loading;

static const json_t *builtin_document(Pool *pool, const char *name)
{
    const char **names = NULL;
    size_t count = 0;
    for (const BuiltinSpec *builtin = builtin_specs; builtin->name; builtin++) {
        if (same_text(builtin->name, name))
            return parse_json(pool, (const char *)builtin->json, builtin->length, NULL);
        *PUSH(pool, names, count) = builtin->name;
    }
    *PUSH(pool, names, count) = NULL;
    pool_fail(pool, "there is no built-in spec \"%s\"%s", name, suggestion(pool, name, names));
}

static void load_job(Pool *pool, void *context)
{
    Loading *loading = context;
    compile_spec(loading->spec, loading->builtin_name
                                    ? builtin_document(pool, loading->builtin_name)
                                    : deep_copy(pool, loading->document));
}

static specdrift_status load(specdrift_spec **out, Loading loading, specdrift_error *error)
{
    *out = loading.spec = heap_alloc(sizeof **out);
    if (!loading.spec)
        return no_memory(error);
    *loading.spec = (specdrift_spec){0};
    specdrift_status status = pool_try(&loading.spec->pool, load_job, &loading, error);
    if (status != SPECDRIFT_OK) {
        specdrift_spec_free(loading.spec);
        *out = NULL;
    }
    return status;
}

specdrift_status specdrift_spec_load(specdrift_spec **out, const json_t *document,
                                     specdrift_error *error)
{
    return load(out, (Loading){.document = document}, error);
}

specdrift_status specdrift_spec_builtin(specdrift_spec **out, const char *name,
                                        specdrift_error *error)
{
    return load(out, (Loading){.builtin_name = name ? name : ""}, error);
}

const char *specdrift_builtin_name(size_t index)
{
    const BuiltinSpec *builtin = builtin_specs;
    for (; builtin->name && index > 0; index--)
        builtin++;
    return builtin->name;
}

const json_t *specdrift_spec_document(const specdrift_spec *spec)
{
    return spec->document;
}

void specdrift_spec_free(specdrift_spec *spec)
{
    if (spec)
        pool_release(&spec->pool);
    heap_free(spec);
}
