/* The rules that tell which differences from a recording are noise, and so are not drift. */
#include "compare/desired.h"
#include "compare/owners.h"
#include "kinds/tables.h"
#include "recording/recording.h"
#include "secrets/span.h"

/* A shorter text from a status could be part of a value by chance. */
enum { SHORTEST_STATUS_TEXT = 7, SHORTEST_HASH = 8 };

#define DIGITS "0123456789"

/* ---- An object that only the cluster has ---- */

static bool is_written_by_others_only(Comparison *comparison)
{
    const json_t *entries = dig(comparison->live, "metadata.managedFields"), *entry;
    EACH_ITEM (entry, entries)
        if (has_text_item(comparison->context->managers, text_at(entry, "manager")))
            return false;
    return json_array_size(entries) && json_array_size(comparison->context->managers);
}

static bool has_workload(const json_t *objects)
{
    const json_t *object;
    EACH_ITEM (object, objects)
        if (is_workload_kind(dig_text(object, "kind")))
            return true;
    return false;
}

/* An operator with no status cannot say that it is slow, but it has not even made its workload. */
static bool may_have_stopped_early(const RecordingCheck *check)
{
    const json_t *filled = dig(check->recording, "sandbox.statusFields");
    return dig(check->recording, "sandbox.waitedFor") ||
           (filled && !json_array_size(filled) && !has_workload(dig(check->recording, "objects")) &&
            has_workload(check->live));
}

/* In a plan's trial, the operator made all its objects of this kind anew, under other names. */
static bool has_successors(const json_t *recording, const char *kind)
{
    const json_t *edit = dig(recording, "sandbox.edit"), *object;
    bool has_any = false;
    EACH_ITEM (object, edit ? dig(recording, "objects") : NULL) {
        if (!same_text(dig_text(object, "kind"), kind))
            continue;
        if (find_named(dig(edit, "before"), identity_of(object)) ||
            !find_named(dig(edit, "after"), identity_of(object)))
            return false;
        has_any = true;
    }
    return has_any;
}

/* The operator might have made such an object itself, though not to scale what it does not make. */
static bool was_needed_to_finish(const Comparison *comparison, const json_t *recording)
{
    const json_t *target = dig(comparison->live, "spec.scaleTargetRef");
    const json_t *lent = dig(recording, "sandbox.lent");
    Identity scaled = {.kind = dig_text(target, "kind"), .name = dig_text(target, "name")};
    return find_named(lent, comparison->identity) &&
           (!target || find_named(dig(recording, "objects"), scaled) || find_named(lent, scaled));
}

/* Names from one generator have the same length, or differ only in their last part. */
static bool look_alike(const char *name, const char *other)
{
    const char *last = strrchr(other, '-');
    size_t stem = last ? (size_t)(last - other) + 1 : 0;
    return strlen(name) == strlen(other) ||
           (strncmp(name, other, stem) == 0 && strpbrk(name + stem, "0123456789"));
}

bool may_have_random_name(const json_t *recording, Identity identity)
{
    const json_t *known = dig(recording, "sandbox.uncheckedObjects"), *other;
    if (!known)
        return has_text_item(dig(recording, "sandbox.uncheckedKinds"), identity.kind);
    EACH_ITEM (other, known)
        if (same_text(dig_text(other, "kind"), identity.kind) &&
            look_alike(identity.name, text_at(other, "name")))
            return true;
    return false;
}

static const char *why_not_left_over(Comparison *comparison, const RecordingCheck *check)
{
    const json_t *recording = check->recording;
    const char *kind = comparison->identity.kind;
    /* The operator was seen to delete it, so it goes even if it holds data. */
    if (dig(recording, "sandbox.edit") &&
        !find_named(dig(recording, "sandbox.edit.after"), comparison->identity))
        return NULL;
    if (is_written_by_others_only(comparison))
        return "the resource owns it, but the operator did not write it";
    if (may_have_random_name(recording, comparison->identity))
        return RANDOM_NAME_REASON;
    if (may_be_kept_on_purpose(comparison->live, check->live))
        return DATA_REASON;
    if ((may_have_stopped_early(check) && !has_successors(recording, kind)) ||
        was_needed_to_finish(comparison, recording))
        return "the fresh run lacks it, but the operator may not have finished in the sandbox";
    return NULL;
}

/* ---- A field ---- */

typedef struct {
    Comparison *comparison;
    const Place *place;
    const RecordingCheck *check;
    const json_t *expected; /* NULL if the recording has nothing there. */
    const char *expected_text;
    const char *actual_text;
} Difference;

static bool is_in_metadata(const Place *place)
{
    return place->parent->shape == &metadata_map_shape || place->parent->shape == &pod_labels_shape;
}

static bool is_hash(const char *text)
{
    return strlen(text) >= SHORTEST_HASH && !text[strspn(text, "0123456789abcdef")];
}

/* Whether `holder` has one of the texts in `source`, and `other` does not. */
static bool tells_apart(const json_t *source, size_t shortest, const char *holder,
                        const char *other)
{
    const char *key, *text = json_string_value(source);
    const json_t *part;
    EACH_FIELD (key, part, source)
        if (tells_apart(part, shortest, holder, other))
            return true;
    EACH_ITEM (part, source)
        if (tells_apart(part, shortest, holder, other))
            return true;
    return text && strlen(text) >= shortest && strstr(holder, text) && !strstr(other, text);
}

static bool has_value(Pool *pool, const json_t *source, const char *text)
{
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, source)
        if (has_value(pool, part, text))
            return true;
    EACH_ITEM (part, source)
        if (has_value(pool, part, text))
            return true;
    return (json_is_string(source) || json_is_number(source)) &&
           same_text(text_of_json(pool, source), text);
}

/* The name of the label, annotation or variable that differs. NULL if the resource decides it. */
static const char *name_chosen_by_operator(const Difference *difference, const char *actual)
{
    Pool *pool = difference->comparison->pool;
    const Place *place = difference->place;
    const Place *named = is_in_metadata(place) ? place : place_within(place, &env_var_shape);
    const char *expected = difference->expected_text;
    json_t *asked = users_parts(pool, difference->check->resource);
    append(pool, asked, difference->check->earlier_specs);
    if (!named || !named->key || comes_from_resource(pool, asked, named->key, expected, actual) ||
        comes_from_resource(pool, asked, named->key, actual, expected))
        return NULL;
    return named->key;
}

static bool is_history(const Difference *difference)
{
    const Place *place = difference->place;
    const char *actual =
        json_is_object(place->live) ? text_at(place->live, "value") : difference->actual_text;
    const char *name = name_chosen_by_operator(difference, actual);
    if (!name)
        return false;
    /* PASSWORD_HASH may well hold the name of an algorithm, and AUTO_RESTART a switch. */
    if (!is_in_metadata(place))
        return is_history_name(name) && strlen(actual) >= SHORTEST_HASH && strpbrk(actual, DIGITS);
    return is_history_name(name) || holds_time(actual) ||
           (is_hash(actual) && is_hash(difference->expected_text));
}

static bool may_be_counter(const Difference *difference)
{
    const char *actual = difference->actual_text;
    if (!difference->expected || !*actual || actual[strspn(actual, DIGITS)])
        return false;
    const char *name = name_chosen_by_operator(difference, actual);
    return name && is_history_name(name);
}

static bool repeats_a_real_status(const Difference *difference)
{
    const RecordingCheck *check = difference->check;
    const json_t *filled = dig(check->recording, "sandbox.statusFields"), *source;
    json_t *sources = new_array(difference->comparison->pool);
    const char *name;
    EACH_FIELD (name, source, filled ? dig(check->resource, "status") : NULL)
        if (!has_text_item(filled, name) && !same_text(name, "conditions"))
            append(difference->comparison->pool, sources, source);
    EACH_ITEM (source, check->live)
        append(difference->comparison->pool, sources, dig(source, "status.loadBalancer"));
    return tells_apart(sources, SHORTEST_STATUS_TEXT, difference->actual_text,
                       difference->expected_text);
}

/* Labels and annotations are no part of the fingerprint, since tools change them all the time. */
static bool repeats_resource_metadata(const Difference *difference)
{
    const Place *place = difference->place;
    const json_t *metadata = dig(difference->check->resource, "metadata");
    return is_in_metadata(place) && place->live &&
           same_json(place->live, field_of(field_of(metadata, place->parent->key), place->key));
}

static bool repeats_outdated_metadata(const Difference *difference)
{
    Pool *pool = difference->comparison->pool;
    const json_t *metadata = dig(difference->check->resource, "metadata"), *then;
    EACH_ITEM (then, dig(difference->check->recording, "sandbox.repeated")) {
        const json_t *now = field_of(field_of(metadata, text_at(then, "in")), text_at(then, "key"));
        if (!same_json(now, dig(then, "value")) &&
            has_value(pool, difference->expected, text_at(then, "value")))
            return true;
    }
    return false;
}

/* A host in the spec may be part of an image by chance, so only a whole name or tag counts. */
static bool is_image_among(const Difference *difference, const json_t *known)
{
    Pool *pool = difference->comparison->pool;
    const char *image = difference->expected_text, *last = strrchr(image, '/');
    const char *end = last ? last + strcspn(last, ":@") : image + strcspn(image, ":@");
    /* Operators often put the host of a mirror, from a variable, before the image that is asked
     * for. */
    const char *actual = difference->actual_text;
    if (strlen(actual) > strlen(image) && ends_with(actual, format_text(pool, "/%s", image)))
        return false;
    const char *parts[] = {image, copy_bytes(pool, image, (size_t)(end - image)), end + !!*end};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (has_value(pool, known, parts[i]) && !(i && strstr(difference->actual_text, parts[i])))
            return true;
    return false;
}

static bool is_proxy_variable(const Place *place)
{
    return place->shape == &env_var_shape && place->key &&
           (ends_with(place->key, "_PROXY") || ends_with(place->key, "_proxy"));
}

static bool is_text_among(Pool *pool, const json_t *known, const char *expected, const char *actual)
{
    return is_one_of(actual, (const char *[]){"true", "false", NULL}) ||
           tells_apart(known, 2, expected, actual) || has_value(pool, known, expected);
}

/* Whether two lists of arguments differ only in values that are not known, after the same --flag=.
 */
static bool differ_in_unknown_values(Pool *pool, const json_t *known, const json_t *expected,
                                     const json_t *actual)
{
    const json_t *item;
    EACH_ITEM (item, expected) {
        const json_t *live = json_array_get(actual, item_index);
        const char *a = json_string_value(item), *b = json_string_value(live);
        size_t flag = a && strchr(a, '=') ? strcspn(a, "=") + 1 : 0;
        if (!same_json(item, live) && (!flag || !b || strncmp(a, b, flag) != 0 ||
                                       is_text_among(pool, known, a + flag, b + flag)))
            return false;
    }
    return json_is_array(expected) && json_array_size(expected) == json_array_size(actual);
}

static const json_t *value_in(const json_t *object, const Place *place)
{
    if (!place->parent)
        return object;
    const json_t *holder = value_in(object, place->parent);
    return place->is_item ? json_array_get(holder, place->index) : field_of(holder, place->key);
}

/* In a plan's trial the operator let the live value stand, so it is the edit that changes it. */
static bool stood_until_edit(const Difference *difference)
{
    const json_t *edit = dig(difference->check->recording, "sandbox.edit");
    const json_t *before = find_named(dig(edit, "before"), difference->comparison->identity);
    return json_is_true(dig(edit, "hasEdit")) &&
           same_json(value_in(before, difference->place), difference->place->live);
}

/* Without the operator's whole environment, we know only what the resource or a variable gave. */
static bool may_come_from_environment(const Difference *difference)
{
    const Place *place = difference->place;
    if (json_is_true(dig(difference->check->recording, "sandbox.hadEnvironment")) || !place->live ||
        writer_of(difference->comparison, place) == WRITER_OTHER)
        return false;
    Pool *pool = difference->comparison->pool;
    const json_t *known = pack(pool, "[O?O?]", dig(difference->check->resource, "spec"),
                               dig(difference->check->recording, "sandbox.givenValues"));
    if (json_is_array(place->live))
        return differ_in_unknown_values(pool, known, difference->expected, place->live);
    if (json_is_number(place->live) && difference->expected)
        return !has_value(pool, known, difference->expected_text) && !stood_until_edit(difference);
    if (!json_is_string(place->live) || !difference->expected)
        return is_proxy_variable(place);
    if (same_text(place->key, "image"))
        return !is_image_among(difference, known);
    return !is_text_among(pool, known, difference->expected_text, difference->actual_text);
}

/* An autoscaler moves the count away from the one that the operator starts with. */
static bool is_autoscaled(const Difference *difference)
{
    const Place *place = difference->place;
    const json_t *object;
    if (place_depth(place) != 2 || !same_text(place->key, "replicas"))
        return false;
    EACH_ITEM (object, dig(difference->check->recording, "objects"))
        if (same_text(dig_text(object, "spec.scaleTargetRef.name"),
                      difference->comparison->identity.name))
            return true;
    return has_text_item(managers_of(difference->comparison, place), "kube-controller-manager");
}

static bool differs_in_order(const Difference *difference)
{
    Pool *pool = difference->comparison->pool;
    const Place *place = difference->place;
    const json_t *text = recorded_text(pool, place->desired);
    if (text)
        return differs_only_in_order(pool, text, with_marked_lines(pool, place->live, text), NULL);
    return json_is_string(json_array_get(place->live, 0)) &&
           differs_only_in_order(pool, difference->expected, place->live, place->key);
}

static const struct {
    bool (*applies)(const Difference *difference);
    const char *reason;
} noise_rules[] = {
    {is_history, HISTORY_REASON},
    {may_be_counter, COUNTER_REASON},
    {differs_in_order, ORDER_REASON},
    {repeats_a_real_status, "it repeats a status that needs a real cluster"},
    {repeats_resource_metadata,
     "it repeats a label or an annotation of the resource, which may be newer than the recording"},
    {repeats_outdated_metadata,
     "it came from a label or an annotation of the resource that has changed since the recording"},
    {is_autoscaled, "an autoscaler holds the replicas"},
    {may_come_from_environment,
     "it may come from the operator's environment; give that with --env-from or --env"},
};

const char *why_noise(Comparison *comparison, const Place *place, const void *context)
{
    const RecordingCheck *check = context;
    if (!place->parent)
        return comparison->live ? why_not_left_over(comparison, check) : NULL;
    const json_t *expected =
        place->desired && !is_unset(*place->desired) ? desired_json(comparison, place).json : NULL;
    Difference difference = {comparison,
                             place,
                             check,
                             expected,
                             text_of_json(comparison->pool, expected),
                             text_of_json(comparison->pool, place->live)};
    for (size_t i = 0; i < COUNT_OF(noise_rules); i++)
        if (noise_rules[i].applies(&difference))
            return noise_rules[i].reason;
    return NULL;
}
