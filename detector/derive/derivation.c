/* Applies a spec to one custom resource, to work out which objects the operator should create. */
#include "derive/derivation.h"
#include "derive/installed.h"

#include "expression/functions.h"

static void check_kind(Pool *pool, const specdrift_spec *spec, const json_t *resource)
{
    Identity identity = identity_require(pool, resource, "the resource");
    if (!same_text(identity.kind, spec->kind) ||
        !same_text(group_of(pool, identity.api_version), spec->group))
        pool_fail(pool, "the spec %s is for %s.%s, not for %s of %s", spec->name, spec->kind,
                  spec->group, identity.kind, identity.api_version);
    if (!has_text_item(spec->versions, strchr(identity.api_version, '/') + 1))
        pool_fail_at(pool, "/apiVersion", -1, "apiVersion: the spec %s covers %s, not %s",
                     spec->name, encode_json(pool, spec->versions), identity.api_version);
}

static const char *shared_namespace(const Derivation *derivation, bool owned_only)
{
    const char *found = NULL;
    const json_t *object;
    EACH_ITEM (object, derivation->objects) {
        const char *namespace = identity_of(object).namespace;
        if (!namespace || (owned_only && !is_owned_by(object, derivation->resource)) ||
            operator_container(derivation->pool, derivation->spec, object))
            continue;
        if (found && !same_text(found, namespace))
            pool_fail(derivation->pool,
                      "metadata.namespace is not set, and there are objects in both %s and %s",
                      found, namespace);
        found = namespace;
    }
    return found;
}

/* A resource from git often has no namespace, so it takes the namespace of its live objects. */
static void adopt_namespace(Derivation *derivation)
{
    Pool *pool = derivation->pool;
    const char *namespace = shared_namespace(derivation, true);
    derivation->namespace = namespace ? namespace : shared_namespace(derivation, false);
    Value metadata = value_select(pool, derivation->root, "metadata");
    metadata = value_with(pool, metadata, "namespace",
                          derivation->namespace
                              ? value_text(derivation->namespace)
                              : value_unknown(pool, "the resource does not name its namespace"));
    derivation->root = value_with(pool, derivation->root, "metadata", metadata);
}

static void index_objects(Derivation *derivation)
{
    size_t count = json_array_size(derivation->objects);
    derivation->first_named = names_new(derivation->pool, count);
    derivation->next_named = NEW_ARRAY(derivation->pool, size_t, count);
    for (size_t i = count; i-- > 0;) {
        const char *name = text_at(json_array_get(derivation->objects, i), "metadata.name");
        derivation->next_named[i] = names_get(derivation->first_named, name);
        names_set(derivation->first_named, name, i);
    }
}

/* The items of a raw API list have no kind, and would otherwise pass for unrelated objects. */
static void require_kinds(Pool *pool, const json_t *objects)
{
    const json_t *object;
    EACH_ITEM (object, objects)
        if (json_is_object(object) && !*text_at(object, "kind"))
            pool_fail_at(pool, pointer_to_index(pool, "/live", object_index), -1,
                         "a live object has no kind; give a list's items its kind and apiVersion");
}

Derivation *derivation_start(Pool *pool, const specdrift_spec *spec, const json_t *resource,
                             const json_t *objects, const specdrift_options *options)
{
    check_kind(pool, spec, resource);
    require_kinds(pool, objects);
    Derivation *derivation = NEW(pool, Derivation);
    *derivation = (Derivation){
        .eval = {.pool = pool, .host = derivation},
        .pool = pool,
        .spec = spec,
        .options = options,
        .resource = resource,
        .objects = objects,
        .root = value_from_object(pool, resource, trace_root(pool, &spec->sensitive)),
        .namespace = spec->namespace ? spec->namespace : identity_of(resource).namespace,
    };
    index_objects(derivation);
    if (!derivation->namespace)
        adopt_namespace(derivation);
    derivation_check_params(derivation);
    derivation_assume_release(derivation, NOWHERE);
    return derivation;
}

static Value fail_on_error(Pool *pool, Value value)
{
    if (value.kind == VALUE_ERROR)
        value_raise(pool, value);
    return value;
}

Value derivation_test(Derivation *derivation, const Expr *condition)
{
    if (!condition)
        return value_bool(true);
    return fail_on_error(derivation->pool, eval_condition(&derivation->eval, condition, NULL));
}

static Value expand_name(Derivation *derivation, const Template *template, const Frame *frame)
{
    Pool *pool = derivation->pool;
    Value name = value_as_text(pool, template_expand(&derivation->eval, template, frame));
    if (is_unset(name) || (name.kind == VALUE_TEXT && name.count == 0))
        return value_made_from(pool, NULL_VALUE, name);
    if (!is_settled(name))
        return propagate(name);
    return name.kind == VALUE_TEXT ? name : value_wrong_type(pool, name, "a string");
}

Identity derivation_locate(Derivation *derivation, const Address *address, const Frame *frame,
                           Value *name)
{
    Identity identity = {address->api_version, address->kind,
                         address->cluster_scoped ? NULL : derivation->namespace, NULL};
    *name = address->name ? expand_name(derivation, address->name, frame) : NULL_VALUE;
    if (address->namespace) {
        Value namespace = expand_name(derivation, address->namespace, frame);
        bool is_unknown = namespace.kind != VALUE_TEXT && !is_unset(namespace);
        if (namespace.kind == VALUE_ERROR || (is_unknown && identity.namespace))
            *name = namespace;
        if (!is_unset(namespace))
            identity.namespace = is_unknown ? NULL : namespace.text;
    }
    identity.name = name->kind == VALUE_TEXT ? name->text : NULL;
    return identity;
}

const json_t *derivation_find(Derivation *derivation, Identity identity)
{
    size_t at = identity.name ? names_get(derivation->first_named, identity.name) : NOWHERE;
    for (; at != NOWHERE; at = derivation->next_named[at]) {
        const json_t *object = json_array_get(derivation->objects, at);
        eval_spend(&derivation->eval, 1);
        if (identity_matches(identity, object))
            return object;
    }
    return NULL;
}

bool derivation_sees_all(const Derivation *derivation, const char *kind)
{
    return derivation->options->complete &&
           !has_text_item(derivation->options->unreadable_kinds, kind);
}

/* Sets which object `live` means in the spec's expressions. */
static void set_current_object(Derivation *derivation, bool has_current_object, const json_t *live)
{
    derivation->has_current_object = has_current_object;
    derivation->live = live;
}

bool derivation_owns(Derivation *derivation, const json_t *object)
{
    Identity identity = identity_of(object);
    if (identity.namespace && derivation->namespace &&
        !same_text(identity.namespace, derivation->namespace))
        return false;
    if (is_owned_by(object, derivation->resource))
        return true;
    if (!derivation->spec->owns || derivation->has_current_object)
        return false;
    set_current_object(derivation, true, object);
    bool owned = is_true(derivation_test(derivation, derivation->spec->owns));
    set_current_object(derivation, false, NULL);
    return owned;
}

static void add_object(Derivation *derivation, DerivedObjects *objects, DerivedObject object)
{
    Pool *pool = derivation->pool;
    Value name;
    const Expr *condition = object.template->condition;
    object.wanted =
        condition ? fail_on_error(pool, eval_condition(&derivation->eval, condition, object.frame))
                  : value_bool(true);
    object.wanted.because = trace_switch(pool, object.wanted.because);
    object.identity = derivation_locate(derivation, &object.template->address, object.frame, &name);
    bool unwanted = object.wanted.kind == VALUE_BOOL && !object.wanted.boolean;
    if (unwanted && !object.identity.name)
        return;
    if (fail_on_error(pool, name).kind == VALUE_NULL)
        value_raise(pool, value_error(pool, name, "the %s gets no name", object.identity.kind));
    object.wanted = object.identity.name ? value_made_from(pool, object.wanted, name) : name;
    object.live = derivation_find(derivation, object.identity);
    eval_spend(&derivation->eval, 1);
    *PUSH(pool, objects->items, objects->count) = object;
}

static void add_each_object(Derivation *derivation, DerivedObjects *objects, DerivedObject object)
{
    const Address *address = &object.template->address;
    Value range = eval_range(&derivation->eval, object.template->range, NULL);
    if (range.kind != VALUE_LIST) {
        bool in_same_namespace = !address->cluster_scoped && !address->namespace;
        object.identity = (Identity){address->api_version, address->kind,
                                     in_same_namespace ? derivation->namespace : NULL};
        object.wanted = fail_on_error(derivation->pool, range);
        *PUSH(derivation->pool, objects->items, objects->count) = object;
    }
    for (size_t i = 0; range.kind == VALUE_LIST && i < range.count; i++) {
        Frame *frame = NEW(derivation->pool, Frame);
        frame->value = range.items[i];
        object.frame = frame;
        add_object(derivation, objects, object);
    }
}

DerivedObjects derive_objects(Derivation *derivation)
{
    DerivedObjects objects = {0};
    for (size_t i = 0; i < derivation->spec->object_count; i++) {
        const ObjectTemplate *template = &derivation->spec->objects[i];
        DerivedObject object = {.template = template};
        (template->range ? add_each_object : add_object)(derivation, &objects, object);
    }
    return objects;
}

Value derive_body(Derivation *derivation, const DerivedObject *object)
{
    set_current_object(derivation, true, object->live);
    Value body = template_expand(&derivation->eval, object->template->body, object->frame);
    set_current_object(derivation, false, NULL);
    return fail_on_error(derivation->pool, body);
}

bool derive_restart_loses_data(Derivation *derivation, const DerivedObject *object)
{
    const Expr *condition = object->template->restart_loses_data;
    if (!condition)
        return false;
    set_current_object(derivation, true, object->live);
    Value loses = eval_condition(&derivation->eval, condition, object->frame);
    set_current_object(derivation, false, NULL);
    return loses.kind != VALUE_BOOL || loses.boolean;
}

/* A path under a condition that cannot be decided stays, since the data may well be there. */
Value derive_data_location(Derivation *derivation, const DerivedObject *object)
{
    ListBuilder paths = {.pool = derivation->pool};
    if (!object->template->data_location)
        return list_finish(&paths);
    set_current_object(derivation, true, object->live);
    Value list = template_expand(&derivation->eval, object->template->data_location, object->frame);
    set_current_object(derivation, false, NULL);
    if (is_settled(fail_on_error(paths.pool, list)) && list.kind != VALUE_LIST && !is_unset(list))
        pool_fail(paths.pool, "the spec's $dataLocation must be a list of paths");
    for (size_t i = 0; list.kind == VALUE_LIST && !is_unset(list) && i < list.count; i++)
        if (!is_unset(list.items[i]) && fail_on_error(paths.pool, list.items[i]).kind == VALUE_TEXT)
            list_add(&paths, list.items[i]);
    return list_finish(&paths);
}
