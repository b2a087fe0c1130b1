/* Turns a desired value into JSON, for findings, patches and rendered objects. */
#include "compare/desired.h"
#include "compare/pattern.h"

typedef struct {
    Comparison *comparison;
    bool takes_notes;
    const char *unknown_reason;
    Text left_out; /* The paths of the any() values that were left out. */
} Renderer;

static json_t *render(Renderer *renderer, const Place *place);

static void note_unknown(Renderer *renderer, const Place *place, const char *unknown_reason)
{
    renderer->unknown_reason = renderer->unknown_reason ? renderer->unknown_reason : unknown_reason;
    if (renderer->takes_notes)
        add_note(renderer->comparison, place, NOTE_UNCHECKED, unknown_reason);
}

static json_t *render_members(Renderer *renderer, const Place *place)
{
    Pool *pool = renderer->comparison->pool;
    json_t *map = new_object(pool);
    for (size_t i = 0; i < place->desired->count; i++) {
        const Member *member = &place->desired->members[i];
        Place child = place_of_member(place, member->key, &member->value,
                                      json_object_get(place->live, member->key));
        json_t *json = is_dropped(&child, member->value) ? NULL : render(renderer, &child);
        bool is_emptied = (child.shape->kind == SHAPE_KEYED && !json_array_size(json)) ||
                          (child.shape->kind == SHAPE_MAP && !json_object_size(json));
        bool is_meant_empty = child.shape->keeps_empty && !member->value.count;
        put(pool, map, member->key, is_emptied && !is_meant_empty ? NULL : json);
    }
    return map;
}

static json_t *render_items(Renderer *renderer, const Place *place)
{
    Pool *pool = renderer->comparison->pool;
    json_t *list = new_array(pool);
    bool is_keyed = place->shape->kind == SHAPE_KEYED;
    bool lines_up = !is_keyed && json_array_size(place->live) == place->desired->count;
    for (size_t i = 0; i < place->desired->count; i++) {
        const Value *item = &place->desired->items[i];
        Place child =
            place_of_item(place, is_keyed ? desired_entry_key(pool, place->shape, *item) : NULL, i,
                          item, lines_up ? json_array_get(place->live, i) : NULL);
        if (!is_keyed || !is_unset(*item))
            append(pool, list, render(renderer, &child));
    }
    return list;
}

static json_t *render_pattern(Renderer *renderer, const Place *place)
{
    Pool *pool = renderer->comparison->pool;
    Value live = value_from_json(pool, place->live, NULL);
    if (place->live && pattern_equality(pool, *place->desired, live) != DIFFERENT)
        return (json_t *)place->live;
    const char *unknown_reason = NULL;
    Value text = pattern_fill(pool, *place->desired, &unknown_reason);
    if (unknown_reason)
        note_unknown(renderer, place, unknown_reason);
    return value_scalar_json(pool, text);
}

/*
 * An item of a list is written whole, and can mean something else without one of its fields: a
 * NetworkPolicy's rule with no port allows every port. Only a field that the server fills in is
 * safe to leave out there.
 */
static bool may_leave_out(const Place *place)
{
    const Field *field = place->field;
    if (field && (field->default_value || field->compute_default || field->default_json ||
                  (field->flags & (FIELD_ASSIGNED | FIELD_SET_BY_ADMISSION))))
        return true;
    for (; place; place = place->parent)
        if (place->is_item || place->shape->whole)
            return false;
    return true;
}

/* Renders a value that is "any" or unknown. Where any value will do, the live one stays. */
static json_t *render_unsettled(Renderer *renderer, const Place *place)
{
    Value value = *place->desired;
    bool is_decided = !(value.marks & MARK_UNDECIDED);
    if (is_decided && value.kind == VALUE_ANY && place->live)
        return (json_t *)place->live;
    if (is_decided && value.count)
        return value_scalar_json(renderer->comparison->pool, value.items[0]);
    if (!is_decided || value.kind == VALUE_UNKNOWN)
        note_unknown(renderer, place, why_unknown(value));
    else if (!may_leave_out(place))
        note_unknown(renderer, place, "the spec allows any value, and gives none to write");
    else if (renderer->takes_notes)
        text_add_listed(&renderer->left_out, ", ", place_path(renderer->comparison->pool, place));
    return NULL;
}

static json_t *render(Renderer *renderer, const Place *place)
{
    Value value = *place->desired;
    if (value.kind == VALUE_PATTERN && !(value.marks & MARK_UNDECIDED))
        return render_pattern(renderer, place);
    if (!is_settled(value))
        return render_unsettled(renderer, place);
    if (value.kind == VALUE_MAP)
        return render_members(renderer, place);
    if (value.kind == VALUE_LIST)
        return render_items(renderer, place);
    return value_scalar_json(renderer->comparison->pool, value);
}

static Rendering rendered(Renderer renderer, const Place *place)
{
    Pool *pool = renderer.left_out.pool = renderer.comparison->pool;
    json_t *json = render(&renderer, place);
    if (renderer.left_out.length)
        add_note(renderer.comparison, place, NOTE_UNCHECKED,
                 format_text(pool, "the spec allows any value for %s, so that is left out",
                             text_string(&renderer.left_out)));
    return (Rendering){json, renderer.unknown_reason};
}

Rendering desired_json(Comparison *comparison, const Place *place)
{
    return rendered((Renderer){comparison, false, NULL}, place);
}

Rendering desired_json_noted(Comparison *comparison, const Place *place)
{
    return rendered((Renderer){comparison, true, NULL}, place);
}
