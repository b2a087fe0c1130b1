/* Decides whether two values are equal, allowing for server defaults and other spellings. */
#include "compare/equality.h"

#include "compare/pattern.h"
#include "kinds/image.h"

/* Pairing the items of a set takes quadratic time. */
enum { MAX_SEARCHES = 4000000 };

static Equality worse(Equality a, Equality b)
{
    return a > b ? a : b;
}

/* Whether the server stores an empty value here. In a list or a map it always does. */
static bool keeps_empty(const Place *place)
{
    if (place->is_item || place->shape->keeps_empty || place->shape->kind == SHAPE_QUANTITY)
        return true;
    if (place->parent && holds_users_keys(place->parent->shape, place->parent->key))
        return true;
    unsigned flags = place_flags(place);
    return (flags & FIELD_KEEPS_ZERO) || (!(flags & FIELD_OMITS_EMPTY) && keeps_zero(place->key));
}

static bool is_zero(Value value)
{
    return value.kind == VALUE_BOOL ? !value.boolean
           : is_number(value)       ? number_of(value) == 0
                                    : value.kind <= VALUE_LIST && value.count == 0;
}

static Value default_of(const Comparison *comparison, const Place *place)
{
    Pool *pool = comparison->pool;
    const Field *field = place->field;
    if (field && field->compute_default) {
        const Place *parent = place->parent;
        DefaultInput input = {parent->desired, parent->live, parent->key,
                              parent->copied,  place->live,  comparison->identity.kind,
                              comparison->live};
        return field->compute_default(pool, &input);
    }
    if (field && field->default_json)
        return value_from_json(pool, field->default_json, NULL);
    if (!field || !field->default_value)
        return NULL_VALUE;
    if (field->shape->kind == SHAPE_BOOLEAN)
        return value_bool(*field->default_value == 't');
    int64_t number = 0;
    const char *at = field->default_value;
    for (; is_digit(*at); at++)
        number = number * 10 + (*at - '0');
    return *at ? value_text(field->default_value) : value_int(number);
}

bool is_dropped(const Place *place, Value value)
{
    return is_unset(value) || (is_zero(value) && !keeps_empty(place));
}

bool is_identical_scalar(const Value *desired, const json_t *live)
{
    if (!live || (desired->marks & (MARK_ABSENT | MARK_UNDECIDED)))
        return false;
    if (desired->kind == VALUE_TEXT)
        return json_is_string(live) && json_string_length(live) == desired->count &&
               memcmp(json_string_value(live), desired->text, desired->count) == 0;
    if (desired->kind == VALUE_INT)
        return json_is_integer(live) && json_integer_value(live) == desired->integer;
    return desired->kind == VALUE_BOOL && live == json_boolean(desired->boolean);
}

bool quantity_of(Pool *pool, Value value, Quantity *quantity)
{
    value = is_number(value) ? value_as_text(pool, value) : value;
    return value.kind == VALUE_TEXT && quantity_parse(value.text, quantity);
}

static bool same_quantity(Pool *pool, const Place *place, Value desired, Value live)
{
    Quantity a;
    Quantity b;
    if (!quantity_of(pool, desired, &a) || !quantity_of(pool, live, &b))
        return false;
    if (place->shape == &quantity_shape)
        return a == b;
    return quantity_round_to_milli(a) == quantity_round_to_milli(b);
}

/*
 * Admission webhooks pin images to digests. Beside the wanted tag a digest changes nothing, and in
 * its place only the registry could tell.
 */
static Equality parsed_image_equality(Image desired, Image live)
{
    if (!same_text(desired.name, live.name))
        return DIFFERENT;
    if (desired.digest)
        return same_text(desired.digest, live.digest) ? SAME : DIFFERENT;
    return !live.tag ? UNSURE : same_text(desired.tag, live.tag) ? SAME : DIFFERENT;
}

/* The desired image was already rewritten for the mirror. A live one may use either name. */
static Equality image_equality(const Comparison *comparison, const char *desired, const char *live)
{
    Pool *pool = comparison->pool;
    const char *mirrored = rules_rewrite(pool, &comparison->context->rules, live);
    Image wanted = image_parse(pool, desired);
    Equality plain = parsed_image_equality(wanted, image_parse(pool, live));
    Equality by_mirror = parsed_image_equality(wanted, image_parse(pool, mirrored));
    return plain < by_mirror ? plain : by_mirror;
}

static Equality scalar_equality(Comparison *comparison, const Place *place, Value desired,
                                Value live)
{
    if (desired.kind == VALUE_PATTERN || (desired.marks & MARK_JSON))
        return pattern_equality(comparison->pool, desired, live);
    if (value_equal(desired, live))
        return SAME;
    if (place->shape->kind == SHAPE_QUANTITY)
        return same_quantity(comparison->pool, place, desired, live) ? SAME : DIFFERENT;
    if (place->shape == &image_shape && desired.kind == VALUE_TEXT && live.kind == VALUE_TEXT)
        return image_equality(comparison, desired.text, live.text);
    return DIFFERENT;
}

const char *desired_choice(const Place *place)
{
    const char *choice = place->desired->marks & MARK_PARTIAL ? NULL : place->shape->default_choice;
    for (size_t i = 0; i < place->desired->count; i++) {
        const Member *member = &place->desired->members[i];
        Place child = place_of_member(place, member->key, &member->value, NULL);
        if (!place_is_choice(&child) || is_unset(member->value))
            continue;
        bool is_unsettled = !is_settled(member->value) && member->value.kind != VALUE_PATTERN;
        /* The server drops value: "" beside a valueFrom. */
        if (!is_unsettled && (member->value.kind != VALUE_TEXT || member->value.count))
            return member->key;
        choice = is_unsettled ? NULL : member->key;
    }
    return choice;
}

const char *live_choice(const Place *place)
{
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, place->live) {
        Place child = place_of_member(place, key, NULL, value);
        if (place_is_choice(&child) && child.live &&
            (!json_is_string(value) || json_string_length(value)))
            return key;
    }
    return place->shape->default_choice;
}

static bool members_at_default(Comparison *comparison, const Place *place)
{
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, place->live) {
        if (place->desired && value_member(*place->desired, key) && !is_unset(*place->desired))
            continue;
        Place child = place_of_member(place, key, NULL, value);
        if (!is_at_default(comparison, &child))
            return false;
    }
    return true;
}

static Equality map_equality(Comparison *comparison, const Place *place)
{
    if (place->live ? !json_is_object(place->live) : keeps_empty(place))
        return DIFFERENT;
    const char *choice = shape_has_choices(place->shape) ? desired_choice(place) : NULL;
    if (choice && !same_text(choice, live_choice(place)))
        return DIFFERENT;
    Equality equality = SAME;
    for (size_t i = 0; i < place->desired->count && equality != DIFFERENT; i++) {
        const Member *member = &place->desired->members[i];
        Place child = place_of_member(place, member->key, &member->value,
                                      json_object_get(place->live, member->key));
        equality = worse(equality, equality_at(comparison, &child));
    }
    return members_at_default(comparison, place) ? equality : DIFFERENT;
}

void count_search(Comparison *comparison, const Place *list)
{
    if (++comparison->searches > MAX_SEARCHES)
        pool_fail_at(comparison->pool, live_error_pointer(comparison->context, comparison->live),
                     -1, "%s: the list is too long to compare", place_path(comparison->pool, list));
}

size_t find_same_item(Comparison *comparison, const Place *list, const Value *item,
                      const bool *taken)
{
    const json_t *live;
    EACH_ITEM (live, list->live) {
        Place place = place_of_item(list, NULL, live_index, item, live);
        count_search(comparison, list);
        if (!(taken && taken[live_index]) && equality_at(comparison, &place) != DIFFERENT)
            return live_index;
    }
    return NOWHERE;
}

/* Gives the length of a live list without what the cluster appended, but at least `wanted`. */
static size_t length_before_injection(const Comparison *comparison, const Place *list,
                                      size_t wanted)
{
    size_t count = json_array_size(list->live);
    while (count > wanted && list->shape->is_injected &&
           list->shape->is_injected(comparison->live, json_array_get(list->live, count - 1)))
        count--;
    return count;
}

static Equality item_equality(Comparison *comparison, const Place *list, const Value *item,
                              size_t index)
{
    Place place = place_of_item(list, NULL, index, item, json_array_get(list->live, index));
    return equality_at(comparison, &place);
}

/* When some items may or may not be there, all that can be told is whether the others are. */
static Equality undecided_list_equality(Comparison *comparison, const Place *place, Value desired)
{
    for (size_t i = 0; i < desired.count; i++)
        if (!(desired.items[i].marks & MARK_UNDECIDED) &&
            find_same_item(comparison, place, &desired.items[i], NULL) == NOWHERE)
            return DIFFERENT;
    return UNSURE;
}

static Equality list_equality(Comparison *comparison, const Place *place, Value desired)
{
    for (size_t i = 0; i < desired.count; i++)
        if (desired.items[i].marks & MARK_UNDECIDED)
            return undecided_list_equality(comparison, place, desired);
    if (place->live ? !json_is_array(place->live) : keeps_empty(place))
        return DIFFERENT;
    if (desired.count != length_before_injection(comparison, place, desired.count))
        return DIFFERENT;
    bool *taken = place->shape->is_set
                      ? NEW_ARRAY(comparison->pool, bool, json_array_size(place->live))
                      : NULL;
    Equality equality = SAME;
    for (size_t i = 0; i < desired.count && equality != DIFFERENT; i++) {
        /* A set is mostly in the desired order, so an item's own position is tried first. */
        size_t index = i;
        Equality found =
            taken && taken[i] ? DIFFERENT : item_equality(comparison, place, &desired.items[i], i);
        if (taken && found == DIFFERENT) {
            if ((index = find_same_item(comparison, place, &desired.items[i], taken)) == NOWHERE)
                return DIFFERENT;
            found = item_equality(comparison, place, &desired.items[i], index);
        }
        if (taken)
            taken[index] = true;
        equality = worse(equality, found);
    }
    return equality;
}

static Equality equality_to(Comparison *comparison, const Place *place, Value desired)
{
    Pool *pool = comparison->pool;
    if (desired.kind == VALUE_LIST) {
        bool is_absent = !place->live || (!json_array_size(place->live) && !keeps_empty(place));
        bool is_default =
            is_absent && place->field && value_equal(desired, default_of(comparison, place));
        return is_default ? SAME : list_equality(comparison, place, desired);
    }
    if (json_is_object(place->live) || json_is_array(place->live))
        return DIFFERENT;
    Value live = value_from_json(pool, place->live, NULL);
    return scalar_equality(comparison, place, desired,
                           is_dropped(place, live) ? default_of(comparison, place) : live);
}

/* A CRD's default may be a map or a list, and the defaults of its fields then apply in it too. */
static bool equals_declared_default(Comparison *comparison, const Place *place)
{
    Value value = default_of(comparison, place);
    Place defaulted = *place;
    defaulted.desired = &value;
    return equality_at(comparison, &defaulted) == SAME;
}

bool is_at_default(Comparison *comparison, const Place *place)
{
    if (!place->live || place_is_ignored(place) || (place_flags(place) & FIELD_ASSIGNED))
        return true;
    if (place->is_item && place->parent->shape->is_injected &&
        place->parent->shape->is_injected(comparison->live, place->live))
        return true;
    if (place->field && place->field->default_json && keeps_empty(place))
        return equals_declared_default(comparison, place);
    if (json_is_object(place->live)) {
        if (place_depth(place) > MAX_NESTING)
            pool_fail_at(comparison->pool,
                         live_error_pointer(comparison->context, comparison->live), -1,
                         "an object is nested more than %d levels deep", MAX_NESTING);
        return members_at_default(comparison, place) && !keeps_empty(place);
    }
    if (json_is_array(place->live) && length_before_injection(comparison, place, 0) == 0)
        return !keeps_empty(place);
    Value default_value = default_of(comparison, place);
    return is_identical_scalar(&default_value, place->live) ||
           equality_to(comparison, place, default_value) == SAME;
}

Equality equality_at(Comparison *comparison, const Place *place)
{
    Value desired = *place->desired;
    if (place_is_ignored(place) || place_is_pruned(place))
        return SAME;
    if (!is_unset(desired) && !is_settled(desired) &&
        (desired.kind != VALUE_PATTERN || (desired.marks & MARK_UNDECIDED)))
        return desired.kind == VALUE_ANY ? SAME : UNSURE;
    if (is_dropped(place, desired))
        return is_at_default(comparison, place) ? SAME : DIFFERENT;
    if (desired.kind == VALUE_MAP)
        return map_equality(comparison, place);
    return equality_to(comparison, place, desired);
}

bool is_less_quantity(Pool *pool, Value a, Value b)
{
    Quantity first;
    Quantity second;
    return quantity_of(pool, a, &first) && quantity_of(pool, b, &second) && first < second;
}
