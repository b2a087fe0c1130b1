/* Steps from a field to its children, and gives each field's path and flags. */
#include "compare/place.h"

#include "base/object.h"
#include "base/times.h"
#include "secrets/in_text.h"
#include "secrets/mask.h"

static const Shape *item_shape(const Shape *shape)
{
    return shape->item ? shape->item : &loose_shape;
}

/* This runs for every field, so it builds the Place in one literal and avoids a copy. */
static inline Place child_of(const Place *parent, const Field *field, const char *key, size_t index,
                             const Value *desired, const json_t *live, bool is_item)
{
    return (Place){
        .parent = parent,
        .shape = field ? field->shape : item_shape(parent->shape),
        .field = field,
        .key = key,
        .index = index,
        .desired = desired,
        .live = json_is_null(live) ? NULL : live,
        .is_item = is_item,
        .copied = parent->copied || (desired && (desired->marks & MARK_COPIED)),
        .exact = parent->exact || parent->shape->whole,
    };
}

Place place_of_member(const Place *parent, const char *key, const Value *desired,
                      const json_t *live)
{
    return child_of(parent, shape_field(parent->shape, key), key, 0, desired, live, false);
}

Place place_at_key(const Place *parent, const char *key)
{
    const Value *desired = parent->desired ? value_member(*parent->desired, key) : NULL;
    return place_of_member(parent, key, desired, field_of(parent->live, key));
}

Place place_of_item(const Place *list, const char *key, size_t index, const Value *desired,
                    const json_t *live)
{
    return child_of(list, NULL, key, index, desired, live, true);
}

const Place *place_keep(Pool *pool, const Place *place)
{
    if (!place)
        return NULL;
    Place *kept = NEW(pool, Place);
    *kept = *place;
    kept->parent = place_keep(pool, place->parent);
    if (place->desired)
        kept->desired = memcpy(NEW(pool, Value), place->desired, sizeof(Value));
    return kept;
}

unsigned place_flags(const Place *place)
{
    return place->field ? place->field->flags : 0;
}

/*
 * The server applies a CRD's rule `self == oldSelf` only where both values exist. So the field may
 * be added, and may be removed unless a default would take its place.
 */
static bool breaks_rule_on_old_value(const Place *ruled, const Place *changed)
{
    bool has_rule = ruled->field ? ruled->field->flags & FIELD_IMMUTABLE_WHILE_SET
                                 : ruled->parent && ruled->parent->shape->has_immutable_items;
    if (!has_rule || !ruled->live)
        return false;
    bool is_removed = ruled == changed && (!ruled->desired || is_unset(*ruled->desired));
    return !is_removed || (ruled->field && ruled->field->default_json);
}

unsigned place_inherited_flags(const Place *place)
{
    unsigned flags = 0;
    for (const Place *above = place; above; above = above->parent)
        flags |=
            place_flags(above) | (breaks_rule_on_old_value(above, place) ? FIELD_IMMUTABLE : 0);
    bool is_frozen = (flags & FIELD_IMMUTABLE_EXCEPT_IMAGES) && place->shape != &image_shape;
    return is_frozen ? flags | FIELD_IMMUTABLE : flags;
}

bool place_is_choice(const Place *place)
{
    return place->field ? place->field->flags & FIELD_CHOICE : place->parent->shape->only_choices;
}

/* A restart is asked for until the pods have had that one, or a later one by `kubectl rollout`. */
static bool asks_for_restart(const Place *place)
{
    const Value *desired = place->desired;
    if (!desired || is_unset(*desired) || desired->kind != VALUE_TEXT || !desired->count)
        return false;
    int64_t wanted, last;
    return !json_is_string(place->live) || !parse_time(desired->text, &wanted) ||
           !parse_time(json_string_value(place->live), &last) || wanted > last;
}

/* Labels and annotations that Kubernetes, OpenShift and kubectl keep for themselves. */
static bool is_reserved(const Place *place)
{
    static const char *const prefixes[] = {
        "cattle.io/timestamp", /* Rancher's console restarts pods with this. */
        LAST_APPLIED,
        "kubernetes.io/change-cause",
        "kubernetes.io/metadata.name",
        "deployment.kubernetes.io/",
        "deprecated.daemonset.template.generation",
        "batch.kubernetes.io/",
        "pv.kubernetes.io/",
        "volume.kubernetes.io/",
        "volume.beta.kubernetes.io/storage-provisioner",
        "autoscaling.alpha.kubernetes.io/",
        "openshift.io/host.generated",
    };
    if (same_text(place->key, "kubectl.kubernetes.io/restartedAt"))
        return !asks_for_restart(place);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (place->key[0] == prefixes[i][0] && starts_with(place->key, prefixes[i]))
            return true;
    /* These are a Job's legacy labels, but only when the prefixed label is there too. */
    return (same_text(place->key, "job-name") || same_text(place->key, "controller-uid")) &&
           field_of(place->parent->live, "batch.kubernetes.io/job-name");
}

bool place_is_ignored(const Place *place)
{
    const Shape *parent = place->parent ? place->parent->shape : NULL;
    if (parent == &metadata_map_shape || parent == &pod_labels_shape)
        return is_reserved(place);
    return place->shape->comparator == COMPARE_NONE || (place_flags(place) & FIELD_IGNORED);
}

bool place_is_pruned(const Place *place)
{
    return place->shape == &undeclared_shape && !place->live;
}

const Place *place_within(const Place *place, const Shape *shape)
{
    while (place && place->shape != shape)
        place = place->parent;
    return place;
}

/* What is left of the path after the keys that lead to the place; NULL if they do not start it. */
static const char *path_below(const Place *place, const char *path)
{
    if (!place->parent)
        return path;
    const char *rest = path_below(place->parent, path);
    size_t length = rest ? strcspn(rest, ".") : 0;
    if (!length || place->is_item || strncmp(place->key, rest, length) != 0 || place->key[length])
        return NULL;
    return rest + length + (rest[length] == '.');
}

bool place_is(const Place *place, const char *path)
{
    return same_text(path_below(place, path), "");
}

size_t place_depth(const Place *place)
{
    size_t depth = 0;
    for (; place->parent; place = place->parent)
        depth++;
    return depth;
}

/*
 * Paths are shown even where values are hidden, so an entry's key appears only if it is a name. A
 * set's key is the item's own value, and a custom kind may key a list by any text, such as a URL.
 */
static bool is_named_by_key(Pool *pool, const Place *item)
{
    const Shape *list = item->parent->shape;
    if (!item->key || (list->kind == SHAPE_KEYED && !list->keys))
        return false;
    bool is_free_text = strpbrk(item->key, " \t\n=?@") || strstr(item->key, "://");
    return !(list->has_optional_keys && is_free_text) && !text_holds_secret(pool, item->key);
}

static void add_path(Text *path, const Place *place)
{
    if (!place->parent)
        return;
    add_path(path, place->parent);
    if (!place->is_item)
        path_add_field(path, text_holds_secret(path->pool, place->key) ? MASK : place->key);
    else if (is_named_by_key(path->pool, place))
        path_add_entry(path, place->key);
    else
        text_add_format(path, "[%zu]", place->index);
}

const char *place_path(Pool *pool, const Place *place)
{
    Text path = {.pool = pool};
    add_path(&path, place);
    return text_string(&path);
}

const char *place_pointer(Pool *pool, const Place *place)
{
    if (!place->parent)
        return "";
    const char *parent = place_pointer(pool, place->parent);
    return place->is_item ? pointer_to_index(pool, parent, place->index)
                          : pointer_to_key(pool, parent, place->key);
}
