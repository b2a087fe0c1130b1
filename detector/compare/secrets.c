/* Collects the values that are secret because of where they stand or where they came from. */
#include "compare/secrets.h"

#include "base/base64_text.h"
#include "kinds/tables.h"
#include "secrets/by_name.h"
#include "secrets/in_text.h"

enum { LONGEST_REMARK = 100 };

static void add_secret(CompareContext *context, const char *text)
{
    if (text && *text)
        put(context->pool, context->secrets, text, json_true());
}

static void add_all(CompareContext *context, const json_t *json)
{
    const char *key;
    const json_t *child;
    add_secret(context, json_string_value(json));
    EACH_FIELD (key, child, json)
        add_all(context, child);
    EACH_ITEM (child, json)
        add_all(context, child);
}

/* A Secret's data may turn up elsewhere in its decoded form. */
static void add_encoded(CompareContext *context, const char *base64)
{
    add_secret(context, base64);
    add_secret(context, base64 ? decode_base64_text(context->pool, base64, strlen(base64)) : NULL);
}

/*
 * In a custom kind, `key` mostly names something: a label, a taint, or an entry of a Secret. Only
 * the map around it can make it a secret, as in license.key.
 */
static bool is_secret_key_field(Pool *pool, const Place *map, Span value)
{
    return map->key && !map->is_item && !field_of(map->live, "name") &&
           is_secret_setting(span_of(format_text(pool, "%s.key", map->key)), value);
}

/* The map around a string may be what names it, as in password.value or credentials.bob. */
static bool is_in_secret_map(const Place *place, Span value)
{
    const Place *map = place->parent;
    return map->key && !map->is_item && is_secret_setting(span_of(map->key), value) &&
           (same_text(place->key, "value") ||
            (looks_generated(value) && !describes_secret(span_of(place->key))));
}

/* Whether a name that a user gave to this place, and Kubernetes did not, marks a secret. */
static bool has_secret_name(Pool *pool, const Place *place, Span value)
{
    const Place *parent = place->parent;
    if (!parent)
        return false;
    bool is_custom = parent->shape->keeps_empty;
    if (place->is_item)
        return is_custom && has_secret_name(pool, parent, value);
    if (same_text(place->key, "value") && parent->is_item)
        return is_secret_variable(
            span_of(parent->key ? parent->key : text_at(parent->live, "name")), value);
    if (same_text(place->key, "key") && same_text(parent->key, "tls"))
        return true;
    if (!is_custom)
        return parent->shape->kind == SHAPE_MAP && is_secret_variable(span_of(place->key), value);
    if (same_text(place->key, "key") || same_text(place->key, "topologyKey"))
        return is_secret_key_field(pool, parent, value);
    return is_secret_variable(span_of(place->key), value) || is_in_secret_map(place, value);
}

/*
 * Tools keep a copy of a Secret in an annotation, often an older one and sometimes compressed. So
 * only an annotation that reads like a short remark is taken to be harmless.
 */
static bool may_copy_secret(const Place *place, const char *text)
{
    const Place *map = place->parent;
    return map && same_text(map->key, "annotations") && place_within(map, &secret_shape) &&
           (strlen(text) > LONGEST_REMARK || strpbrk(text, "{\n"));
}

static void collect_string(CompareContext *context, const Place *place)
{
    const char *text = json_string_value(place->live);
    if (place_inherited_flags(place) & FIELD_SECRET)
        add_encoded(context, text);
    else if (has_secret_name(context->pool, place, span_of(text)) || may_copy_secret(place, text))
        add_secret(context, text);
}

/* A container's `args` go on from its `command`, whose program tells what a short flag means. */
static void collect_arguments(CompareContext *context, const Place *args)
{
    CommandLine line = {0};
    const json_t *word;
    EACH_ITEM (word, field_of(args->parent->live, "command"))
        command_line_takes_secret(&line,
                                  span_of(json_is_string(word) ? json_string_value(word) : ""));
    EACH_ITEM (word, line.password_flag ? args->live : NULL)
        if (json_is_string(word) &&
            command_line_takes_secret(&line, span_of(json_string_value(word))))
            add_secret(context, json_string_value(word));
}

/* `object` is the live object that the place is in, or NULL for an expected value. */
static void collect_by_name(CompareContext *context, const Place *place, const json_t *object)
{
    const char *key;
    const json_t *json;
    if (json_is_string(place->live))
        collect_string(context, place);
    if (same_text(place->key, "args") && !place->is_item)
        collect_arguments(context, place);
    if (place_depth(place) > MAX_NESTING)
        pool_fail_at(context->pool, live_error_pointer(context, object), -1,
                     "an object is nested more than %d levels deep", MAX_NESTING);
    EACH_FIELD (key, json, place->live) {
        Place child = place_of_member(place, key, NULL, json);
        collect_by_name(context, &child, object);
    }
    EACH_ITEM (json, place->live) {
        Place child = place_of_item(place, NULL, json_index, NULL, json);
        collect_by_name(context, &child, object);
    }
}

static bool is_sensitive(Value value)
{
    return (value.source && (value.source->secret || value.source->sensitive)) ||
           (value.because && value.because->secret);
}

static void collect_by_trace(CompareContext *context, Value desired, const json_t *live);

/* Items pair by name. Of those that do not, any may be an older form of a secret one. */
static void collect_items_by_trace(CompareContext *context, Value desired, const json_t *live)
{
    const Trace *trace = value_deep_trace(context->pool, desired);
    if (!is_sensitive((Value){.source = desired.source, .because = trace}))
        return;
    Names named = names_new(context->pool, desired.count);
    for (size_t i = 0; i < desired.count; i++) {
        const Value *name = value_member(desired.items[i], "name");
        name = name ? name : &desired.items[i];
        if (name->kind == VALUE_TEXT)
            names_set(named, name->text, i);
        collect_by_trace(context, desired.items[i], NULL);
    }
    const json_t *item;
    EACH_ITEM (item, live) {
        const char *name = json_is_string(item) ? json_string_value(item) : dig_text(item, "name");
        size_t index = name ? names_get(named, name) : NOWHERE;
        if (index != NOWHERE)
            collect_by_trace(context, desired.items[index], item);
        else
            add_all(context, json_is_object(item) && name ? field_of(item, "value") : item);
    }
}

/* What stands where a sensitive field lands is secret too: it is that field's older value. */
static void collect_by_trace(CompareContext *context, Value desired, const json_t *live)
{
    if (desired.kind == VALUE_MAP) {
        for (size_t i = 0; i < desired.count; i++)
            collect_by_trace(context, desired.members[i].value,
                             field_of(live, desired.members[i].key));
    } else if (desired.kind == VALUE_LIST) {
        collect_items_by_trace(context, desired, live);
    } else if (is_sensitive(desired)) {
        desired = value_as_text(context->pool, desired);
        if (desired.kind == VALUE_TEXT && (desired.source || context->has_sensitive_values))
            add_secret(context, desired.text);
        add_all(context, live);
    }
}

/* A label or an annotation of a Secret may quote data that does not itself differ. */
static void collect_data(Comparison *comparison, const Place *secret)
{
    static const char *const fields[] = {"data", "stringData"};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        Place data = place_at_key(secret, fields[i]);
        collect_by_name(comparison->context, &data, comparison->live);
        for (size_t j = 0;
             data.desired && data.desired->kind == VALUE_MAP && j < data.desired->count; j++)
            if (data.desired->members[j].value.kind == VALUE_TEXT)
                add_encoded(comparison->context, data.desired->members[j].value.text);
    }
}

void secrets_collect(Comparison *comparison, const Place *place, const json_t *expected)
{
    const Place *secret = place_within(place, &secret_shape);
    if (secret && !comparison->finding_count)
        collect_data(comparison, secret);
    Place as_expected = *place;
    as_expected.live = expected;
    collect_by_name(comparison->context, place, comparison->live);
    collect_by_name(comparison->context, &as_expected, NULL);
    if (place->desired)
        collect_by_trace(comparison->context, *place->desired, place->live);
    if (place->desired && comparison->context->has_sensitive_values)
        collect_by_trace(comparison->context, *place->desired, expected);
}

void secrets_collect_resource(CompareContext *context, Value resource)
{
    collect_by_trace(context, resource, NULL);
    context->has_sensitive_values = json_object_size(context->secrets) > 0;
}
