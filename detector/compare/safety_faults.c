/* Gives the safety rules their view of an object, and collects the faults that they find. */
#include "compare/safety_rules.h"

static const Place *kept(Pool *pool, Place place)
{
    Place *copy = NEW(pool, Place);
    *copy = place;
    return copy;
}

const Place *place_below(const Review *review, const Place *parent, const char *path)
{
    const char *dot = strchr(path, '.');
    const char *key = dot ? copy_bytes(review->pool, path, (size_t)(dot - path)) : path;
    const Place *child = kept(review->pool, place_at_key(parent, key));
    return dot ? place_below(review, child, dot + 1) : child;
}

const Place *place_of_entry(const Review *review, const Place *list, const char *key)
{
    return kept(review->pool, place_of_item(list, key, 0, NULL, NULL));
}

const Place **entries_below(const Review *review, const Place *parent, const char *path)
{
    Pool *pool = review->pool;
    size_t count = json_array_size(dig(parent->live, path));
    const Place **entries = NEW_ARRAY(pool, const Place *, count + 1);
    const Place *list = count ? place_below(review, parent, path) : NULL;
    for (size_t i = 0; i < count; i++) {
        const json_t *entry = json_array_get(list->live, i);
        const char *key =
            list->shape->kind == SHAPE_KEYED ? live_entry_key(pool, list->shape, entry) : NULL;
        entries[i] = kept(pool, place_of_item(list, key, i, NULL, entry));
    }
    return entries;
}

static const Place *find_pod(const Review *review)
{
    const char *path = dig(review->root->live, "spec.jobTemplate")
                           ? "spec.jobTemplate.spec.template.spec"
                           : "spec.template.spec";
    const Place *pod = place_below(review, review->root, path);
    return pod->shape == &pod_spec_shape ? pod : NULL;
}

Review review_of(const Comparison *comparison, const json_t *object)
{
    Pool *pool = comparison->pool;
    Place root = comparison_root(comparison, &comparison->desired);
    root.live = object;
    Review review = {.pool = pool, .comparison = comparison, .root = kept(pool, root)};
    review.pod = find_pod(&review);
    size_t count = 0;
    static const char *const lists[] = {"containers", "initContainers"};
    for (size_t i = 0; review.pod && i < COUNT_OF(lists); i++)
        for (const Place **each = entries_below(&review, review.pod, lists[i]); *each; each++)
            *PUSH(pool, review.containers, count) = *each;
    *PUSH(pool, review.containers, count) = NULL;
    return review;
}

bool is_review_of(const Review *review, const char *api_version, const char *kind)
{
    Identity identity = review->comparison->identity;
    return same_text(identity.kind, kind) && same_group(identity.api_version, api_version);
}

bool is_init_container(const Place *container)
{
    return same_text(container->parent->key, "initContainers");
}

bool desires_entry(const Place *list, const char *name)
{
    const Value *desired = list->desired;
    for (size_t i = 0; desired && desired->kind == VALUE_LIST && i < desired->count; i++) {
        const Value *own = value_member(desired->items[i], "name");
        if (own && own->kind == VALUE_TEXT && same_text(own->text, name))
            return true;
    }
    return false;
}

bool text_is(const json_t *json, const char *path, const char *text)
{
    return same_text(dig_text(json, path), text);
}

bool is_true_at(const json_t *json, const char *path)
{
    return json_is_true(dig(json, path));
}

Fault *add_fault(Review *review, const char *message, const Place *const *places)
{
    size_t count = 0;
    while (places[count])
        count++;
    const Place **copy = NEW_ARRAY(review->pool, const Place *, count + 1);
    for (size_t i = 0; i < count; i++)
        copy[i] = places[i];
    Fault *fault = PUSH(review->pool, review->faults, review->fault_count);
    *fault = (Fault){message, REMEDY_MANUAL, copy};
    return fault;
}

Fault *add_conflict(Review *review, const char *message, const Place *parent, const char *first,
                    const char *second)
{
    return FAULT(review, message, place_below(review, parent, first),
                 place_below(review, parent, second));
}
