/* Tells which differences from a recording may come from the sandbox, and so are not drift. */
#include "compare/desired.h"
#include "compare/owners.h"
#include "kinds/tables.h"
#include "recording/recording.h"
#include "secrets/span.h"

/* A shorter text from a status could be part of a value by chance. */
enum { SHORTEST_STATUS_TEXT = 7, SHORTEST_HASH = 8 };

bool lists_object(const json_t *list, Identity identity)
{
    const json_t *entry;
    EACH_ITEM (entry, list)
        if (same_text(dig_text(entry, "kind"), identity.kind) &&
            same_text(dig_text(entry, "name"), identity.name))
            return true;
    return false;
}

/* ---- An object that only the cluster has ---- */

static bool has_kind(const json_t *objects, const char *kind)
{
    const json_t *object;
    EACH_ITEM (object, objects)
        if (same_text(dig_text(object, "kind"), kind))
            return true;
    return false;
}

static bool is_written_by_others_only(Comparison *comparison)
{
    const json_t *entries = dig(comparison->live, "metadata.managedFields"), *entry;
    EACH_ITEM (entry, entries)
        if (has_text_item(comparison->context->managers, dig_text_or_empty(entry, "manager")))
            return false;
    return json_array_size(entries) && json_array_size(comparison->context->managers);
}

static const char *doubt_about_leftover(Comparison *comparison, const json_t *recording)
{
    const char *kind = comparison->identity.kind;
    const char *waited_for = dig_text(recording, "sandbox.waitedFor");
    if (lists_object(dig(recording, "sandbox.deleted"), comparison->identity))
        return NULL;
    if (is_written_by_others_only(comparison))
        return "the resource owns it, but the operator did not write it";
    if (has_text_item(dig(recording, "sandbox.uncheckedKinds"), kind))
        return "objects of this kind get another name in each run";
    if (same_text(kind, "Secret") || same_text(kind, "PersistentVolumeClaim"))
        return "a fresh run does not make it, but it may be kept on purpose, since it holds data";
    if (same_text(waited_for, "pods") || (waited_for && !has_kind(dig(recording, "objects"), kind)))
        return "a fresh run does not make it, but the operator may have been waiting for real pods";
    return NULL;
}

/* ---- A field ---- */

typedef struct {
    Comparison *comparison;
    const Place *place;
    const Evidence *evidence;
    const json_t *expected; /* NULL if the recording has nothing there. */
    const char *expected_text;
    const char *actual_text;
} Difference;

static const char *as_text(Pool *pool, const json_t *value)
{
    return !value                  ? ""
           : json_is_string(value) ? json_string_value(value)
                                   : encode_json(pool, value);
}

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
           same_text(as_text(pool, source), text);
}

static bool is_asked_for(const Difference *difference)
{
    const json_t *spec = dig(difference->evidence->resource, "spec");
    return tells_apart(spec, 2, difference->expected_text, difference->actual_text) ||
           has_value(difference->comparison->pool, spec, difference->expected_text);
}

static bool is_history(const Difference *difference)
{
    const Place *place = difference->place;
    const Place *named = is_in_metadata(place) ? place : place_within(place, &env_var_shape);
    if (!named || !named->key || is_asked_for(difference))
        return false;
    bool has_such_a_name = is_bookkeeping_name(difference->comparison->pool, named->key);
    const char *actual = json_is_object(place->live) ? dig_text_or_empty(place->live, "value")
                                                     : difference->actual_text;
    /* A variable that speaks of a hash may well hold the name of an algorithm. */
    if (!is_in_metadata(place))
        return has_such_a_name && (is_hash(actual) || find_date(actual));
    return has_such_a_name || find_date(actual) ||
           (is_hash(actual) && is_hash(difference->expected_text));
}

static bool repeats_a_real_status(const Difference *difference)
{
    const Evidence *evidence = difference->evidence;
    const json_t *filled = dig(evidence->recording, "sandbox.statusFields"), *source;
    json_t *sources = new_array(difference->comparison->pool);
    const char *name;
    EACH_FIELD (name, source, filled ? dig(evidence->resource, "status") : NULL)
        if (!has_text_item(filled, name) && !same_text(name, "conditions"))
            append(difference->comparison->pool, sources, source);
    EACH_ITEM (source, evidence->live)
        append(difference->comparison->pool, sources, dig(source, "status.loadBalancer"));
    return tells_apart(sources, SHORTEST_STATUS_TEXT, difference->actual_text,
                       difference->expected_text);
}

/* Labels and annotations are no part of the fingerprint, since tools change them all the time. */
static bool repeats_resource_metadata(const Difference *difference)
{
    const Place *place = difference->place;
    const json_t *metadata = dig(difference->evidence->resource, "metadata");
    return is_in_metadata(place) && place->live &&
           same_json(place->live, field_of(field_of(metadata, place->parent->key), place->key));
}

static bool repeats_outdated_metadata(const Difference *difference)
{
    Pool *pool = difference->comparison->pool;
    const json_t *metadata = dig(difference->evidence->resource, "metadata"), *then;
    EACH_ITEM (then, dig(difference->evidence->recording, "sandbox.repeated")) {
        const json_t *now = field_of(field_of(metadata, dig_text_or_empty(then, "in")),
                                     dig_text_or_empty(then, "key"));
        if (!same_json(now, dig(then, "value")) &&
            has_value(pool, difference->expected, dig_text_or_empty(then, "value")))
            return true;
    }
    return false;
}

/* Any host in the spec may be part of an image by chance, so only its whole name or tag counts. */
static bool is_image_asked_for(const Difference *difference)
{
    Pool *pool = difference->comparison->pool;
    const json_t *spec = dig(difference->evidence->resource, "spec");
    const char *image = difference->expected_text, *last = strrchr(image, '/');
    const char *end = last ? last + strcspn(last, ":@") : image + strcspn(image, ":@");
    const char *parts[] = {image, copy_bytes(pool, image, (size_t)(end - image)), end + !!*end};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (has_value(pool, spec, parts[i]) && !(i && strstr(difference->actual_text, parts[i])))
            return true;
    return false;
}

static bool is_proxy_variable(const Place *place)
{
    return place->shape == &env_var_shape && place->key &&
           (span_ends_with(span_of(place->key), "_PROXY") ||
            span_ends_with(span_of(place->key), "_proxy"));
}

static bool may_come_from_environment(const Difference *difference)
{
    const Place *place = difference->place;
    if (json_is_true(dig(difference->evidence->recording, "sandbox.hadEnvironment")) ||
        !place->live || writer_of(difference->comparison, place) == WRITER_OTHER)
        return false;
    bool is_switch = is_one_of(difference->actual_text, (const char *[]){"true", "false", NULL});
    bool is_other_text = json_is_string(place->live) && difference->expected && !is_switch;
    if (is_other_text && same_text(place->key, "image"))
        return !is_image_asked_for(difference);
    return (is_other_text && !is_asked_for(difference)) || is_proxy_variable(place);
}

/* An autoscaler moves the count away from the one that the operator starts with. */
static bool is_autoscaled(const Difference *difference)
{
    const Place *place = difference->place;
    const json_t *object;
    if (place_depth(place) != 2 || !same_text(place->key, "replicas"))
        return false;
    EACH_ITEM (object, dig(difference->evidence->recording, "objects"))
        if (same_text(dig_text(object, "spec.scaleTargetRef.name"),
                      difference->comparison->identity.name))
            return true;
    return has_text_item(managers_of(difference->comparison, place), "kube-controller-manager");
}

static bool differs_in_order(const Difference *difference)
{
    return has_same_words(difference->comparison->pool, difference->expected,
                          difference->place->live);
}

static const struct {
    bool (*applies)(const Difference *difference);
    const char *reason;
} doubts[] = {
    {is_history, "it records history"},
    {differs_in_order, "only the order or the spacing differs"},
    {repeats_a_real_status, "it repeats a status that needs a real cluster"},
    {repeats_resource_metadata,
     "it repeats a label or an annotation of the resource, which may be newer than the recording"},
    {repeats_outdated_metadata,
     "it came from a label or an annotation of the resource that has changed since the recording"},
    {is_autoscaled, "an autoscaler holds the replicas"},
    {may_come_from_environment,
     "it may come from the operator's environment; give that with --env-from or --env"},
};

const char *doubt_about_recorded(Comparison *comparison, const Place *place, const void *context)
{
    const Evidence *evidence = context;
    if (!place->parent)
        return comparison->live ? doubt_about_leftover(comparison, evidence->recording) : NULL;
    const json_t *expected =
        place->desired && !is_unset(*place->desired) ? desired_json(comparison, place).json : NULL;
    Difference difference = {comparison,
                             place,
                             evidence,
                             expected,
                             as_text(comparison->pool, expected),
                             as_text(comparison->pool, place->live)};
    for (size_t i = 0; i < COUNT_OF(doubts); i++)
        if (doubts[i].applies(&difference))
            return doubts[i].reason;
    return NULL;
}
