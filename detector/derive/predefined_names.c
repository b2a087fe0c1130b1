/*
 * Computes the names that every spec can use (spec, params, live and so on), and a spec's inputs.
 */
#include "derive/installed.h"
#include "expression/functions.h"

#define PARAM_ANNOTATION "specdrift/param."

static Value compute_resource_part(Eval *eval, const Definition *definition, const Frame *frame)
{
    (void)frame;
    const Derivation *derivation = eval->host;
    return value_select(eval->pool, derivation->root, definition->name);
}

/* The version in which a resource is written asks for nothing, so the value has no trace. */
static Value compute_api_version(Eval *eval, const Definition *definition, const Frame *frame)
{
    (void)frame;
    const Derivation *derivation = eval->host;
    return value_text(text_at(derivation->resource, definition->name));
}

static void check_param(const Derivation *derivation, const char *name, const json_t *value)
{
    const specdrift_spec *spec = derivation->spec;
    if (!is_one_of(name, spec->params))
        pool_fail(derivation->pool, "the spec %s has no param \"%s\"%s", spec->name, name,
                  suggestion(derivation->pool, name, spec->params));
    if (json_string_length(value) == 0)
        pool_fail(derivation->pool, "the param \"%s\" needs a string that is not empty", name);
}

void derivation_check_params(const Derivation *derivation)
{
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, derivation->options->params)
        check_param(derivation, key, value);
    EACH_FIELD (key, value, dig(derivation->resource, "metadata.annotations"))
        if (starts_with(key, PARAM_ANNOTATION))
            check_param(derivation, key + strlen(PARAM_ANNOTATION), value);
}

/* Null unless the operator's Deployment gives the param a value. */
static Value param_of_operator(Derivation *derivation, const char *name)
{
    const json_t *variable = field_of(derivation->spec->operator_deployment.params, name);
    const Value *environment =
        variable ? value_member(installed_operator(derivation), "env") : NULL;
    const Value *value =
        environment ? value_member(*environment, json_string_value(variable)) : NULL;
    return value && value->kind == VALUE_TEXT && value->count ? *value : NULL_VALUE;
}

static Value param_value(Derivation *derivation, const char *name)
{
    Pool *pool = derivation->pool;
    const json_t *value = field_of(dig(derivation->resource, "metadata.annotations"),
                                   format_text(pool, PARAM_ANNOTATION "%s", name));
    value = value ? value : field_of(derivation->options->params, name);
    Value given = value ? value_from_json(pool, value, NULL) : param_of_operator(derivation, name);
    if (given.kind == VALUE_TEXT)
        return value_because(pool, given, &trace_of_user);
    const char *unknown_reason = field_of(derivation->spec->operator_deployment.params, name)
                                     ? why_operator_is_unknown(derivation)
                                     : NULL;
    return value_unknown(
        pool,
        format_text(pool, "%s; give it with --set %s.%s=VALUE",
                    unknown_reason ? unknown_reason : "it is set where the operator is installed",
                    derivation->spec->name, name));
}

static Value compute_params(Eval *eval, const Definition *definition, const Frame *frame)
{
    (void)frame;
    MapBuilder params = {.pool = eval->pool};
    for (const char *const *name = definition->fields; *name; name++)
        map_set(&params, *name, param_value(eval->host, *name));
    return map_finish(&params);
}

static const Trace *read_release(Derivation *derivation)
{
    derivation->has_read_release = true;
    return derivation->is_release_guessed ? &trace_of_guessed_release : &trace_of_release;
}

static Value compute_release(Eval *eval, const Definition *definition, const Frame *frame)
{
    (void)definition, (void)frame;
    Derivation *derivation = eval->host;
    Value name = derivation->release ? value_text(derivation->release) : NULL_VALUE;
    return value_because(eval->pool, name, read_release(derivation));
}

/* since(name) is true for that release and for every newer one. */
static Value compute_since(Eval *eval, const Definition *definition, const Frame *frame)
{
    (void)definition;
    Derivation *derivation = eval->host;
    Clauses releases = derivation->spec->releases;
    const char *name = frame->value.kind == VALUE_TEXT ? frame->value.text : "";
    for (size_t i = 0; i < releases.count; i++)
        if (same_text(releases.items[i].text, name))
            return value_because(eval->pool, value_bool(derivation->release_index <= i),
                                 read_release(derivation));
    return value_error(eval->pool, NULL_VALUE, "since(): there is no release \"%s\"", name);
}

static Value compute_operator(Eval *eval, const Definition *definition, const Frame *frame)
{
    (void)definition, (void)frame;
    return installed_operator(eval->host);
}

static Value compute_declares(Eval *eval, const Definition *definition, const Frame *frame)
{
    (void)definition;
    Path path;
    if (frame->value.kind != VALUE_TEXT || path_parse(eval->pool, frame->value.text, &path))
        return value_error(eval->pool, NULL_VALUE, "declares() takes a path, such as 'spec.size'");
    return installed_crd_declares(eval->host, path);
}

static Value from_cluster(Pool *pool, Value value)
{
    return value_because(pool, value, &trace_of_cluster);
}

/* A spec cannot read a Secret's data, nor the annotation in which kubectl repeats it. */
static Value visible_part(Pool *pool, const json_t *object, bool metadata_only)
{
    Value value = from_cluster(pool, value_from_object(pool, object, NULL));
    if (!metadata_only && !same_text(dig_text(object, "kind"), "Secret"))
        return value;
    Value metadata = value_select(pool, value, "metadata");
    Value annotations = value_select(pool, metadata, "annotations");
    if (value_member(annotations, LAST_APPLIED))
        metadata = value_with(pool, metadata, "annotations",
                              value_with(pool, annotations, LAST_APPLIED, NULL_VALUE));
    return value_with(pool, value_with(pool, NULL_VALUE, "metadata", metadata), "kind",
                      value_select(pool, value, "kind"));
}

static Value compute_live(Eval *eval, const Definition *definition, const Frame *frame)
{
    (void)definition, (void)frame;
    const Derivation *derivation = eval->host;
    eval->depends_on_live = true;
    if (!derivation->live)
        return value_unknown(eval->pool, "it is read from the live object, and there is none");
    return visible_part(eval->pool, derivation->live, false);
}

static Value compute_owned(Eval *eval, const Definition *definition, const Frame *frame)
{
    (void)definition, (void)frame;
    const Derivation *derivation = eval->host;
    ListBuilder owned = {.pool = eval->pool};
    const json_t *object;
    EACH_ITEM (object, derivation->objects)
        if (is_owned_by(object, derivation->resource) &&
            has_text_item(derivation->spec->exhaustive, dig_text(object, "kind")))
            list_add(&owned, visible_part(eval->pool, object, false));
    return from_cluster(eval->pool, list_finish(&owned));
}

static const char *find_reference(const json_t *json, const char *prefix, int depth)
{
    const char *key;
    const json_t *child;
    const char *found = NULL;
    EACH_FIELD (key, child, depth < MAX_NESTING ? json : NULL) {
        const char *text = json_string_value(child);
        if (text && starts_with(text, prefix) &&
            (same_text(key, "name") || same_text(key, "secretName")))
            return text;
        if ((found = find_reference(child, prefix, depth + 1)))
            return found;
    }
    EACH_ITEM (child, depth < MAX_NESTING ? json : NULL)
        if ((found = find_reference(child, prefix, depth + 1)))
            return found;
    return NULL;
}

/* referenced(prefix) is the first name with that prefix that a live object's spec refers to. */
static Value compute_referenced(Eval *eval, const Definition *definition, const Frame *frame)
{
    (void)definition;
    const Derivation *derivation = eval->host;
    Value prefix = frame->value;
    eval->depends_on_live = true;
    if (prefix.kind != VALUE_TEXT)
        return is_settled(prefix) ? value_wrong_type(eval->pool, prefix, "a string")
                                  : propagate(prefix);
    eval_spend(eval, 100);
    const char *name = find_reference(dig(derivation->live, "spec"), prefix.text, 0);
    const json_t *object;
    EACH_ITEM (object, derivation->objects)
        if (!name && is_owned_by(object, derivation->resource))
            name = find_reference(dig(object, "spec"), prefix.text, 0);
    if (name)
        return from_cluster(eval->pool, value_text(name));
    return value_unknown(eval->pool, format_text(eval->pool,
                                                 "no live object shows the name that starts "
                                                 "with %s",
                                                 prefix.text));
}

const Definition predefined_names[] = {
    {.name = "spec", .compute = compute_resource_part},
    {.name = "metadata", .compute = compute_resource_part},
    {.name = "status", .compute = compute_resource_part},
    {.name = "apiVersion", .compute = compute_api_version, .may_be_redefined = true},
    {.name = "params", .compute = compute_params},
    {.name = "release", .compute = compute_release},
    {.name = "since", .compute = compute_since, .arity = 1, .may_be_redefined = true},
    {.name = "operator", .compute = compute_operator, .may_be_redefined = true},
    {.name = "declares", .compute = compute_declares, .arity = 1, .may_be_redefined = true},
    {.name = "live", .compute = compute_live},
    {.name = "owned", .compute = compute_owned},
    {.name = "referenced", .compute = compute_referenced, .arity = 1},
    {0},
};

static Value unread_input(const Derivation *derivation, Identity identity)
{
    const char *what = identity.name
                           ? format_text(derivation->pool, "%s %s", identity.kind, identity.name)
                           : format_text(derivation->pool, "every %s", identity.kind);
    return value_unknown(
        derivation->pool,
        format_text(derivation->pool, "it depends on %s, which %s", what,
                    derivation->options->complete ? "could not be read" : "was not given"));
}

static Value all_of_kind(const Derivation *derivation, const Address *address, Identity identity)
{
    ListBuilder all = {.pool = derivation->pool};
    const json_t *object;
    EACH_ITEM (object, derivation->objects)
        if (identity_matches(identity, object))
            list_add(&all, visible_part(derivation->pool, object, address->metadata_only));
    /*
     * There may be objects that we were not given, so the list ends with an unknown item. Then
     * exists() can still be true, but is unknown where it would have been false.
     */
    if (!derivation_sees_all(derivation, identity.kind))
        list_add(&all, unread_input(derivation, identity));
    return from_cluster(derivation->pool, list_finish(&all));
}

Value compute_input(Eval *eval, const Definition *definition, const Frame *frame)
{
    Derivation *derivation = eval->host;
    const Input *input = derivation->spec->inputs;
    while (input->definition != definition)
        input++;
    Value name;
    Identity identity = derivation_locate(derivation, &input->address, frame, &name);
    if (!input->address.name && name.kind == VALUE_NULL)
        return all_of_kind(derivation, &input->address, identity);
    if (!identity.name)
        return name;
    const json_t *object = derivation_find(derivation, identity);
    Value value = object ? visible_part(eval->pool, object, input->address.metadata_only)
                  : derivation_sees_all(derivation, identity.kind)
                      ? NULL_VALUE
                      : unread_input(derivation, identity);
    return from_cluster(eval->pool, value_made_from(eval->pool, value, name));
}
