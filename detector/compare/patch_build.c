/* Turns the edits of a comparison into a JSON Patch. */
#include "compare/patch.h"

#include <stdlib.h>

typedef struct {
    Pool *pool;
    json_t *operations;
    json_t *created; /* The value of each `add` that makes a missing parent, by its pointer. */
} Builder;

static bool appends(const Edit *edit)
{
    const Place *place = edit->place;
    return edit->kind == EDIT_SET && place->is_item && !place->live &&
           place->index == json_array_size(place->parent->live);
}

static bool shifts_entries(const Edit *edit)
{
    bool inserts = edit->kind == EDIT_SET && !edit->place->live && !appends(edit);
    return edit->kind == EDIT_MOVE ||
           (edit->place->is_item && (inserts || edit->kind == EDIT_REMOVE));
}

static int compare_sizes(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

/*
 * Edits that shift entries go last: inner lists first, each from its end. Every index is then
 * still the live object's when its turn comes.
 */
static int compare_edits(const void *first, const void *second)
{
    const Edit *a = first;
    const Edit *b = second;
    if (!shifts_entries(a) || !shifts_entries(b))
        return shifts_entries(a) != shifts_entries(b) ? shifts_entries(a) - shifts_entries(b)
                                                      : compare_sizes(a->sequence, b->sequence);
    /* A move names the list, and so sorts after the edits of that list's entries. */
    int order = compare_sizes(place_depth(b->place), place_depth(a->place));
    if (order)
        return order;
    if (a->kind == EDIT_MOVE || b->kind == EDIT_MOVE)
        return a->kind != b->kind ? (a->kind == EDIT_MOVE ? -1 : 1)
                                  : compare_sizes(a->sequence, b->sequence);
    order = compare_sizes(b->place->index, a->place->index);
    if (order || a->kind != b->kind)
        return order ? order : a->kind == EDIT_REMOVE ? -1 : 1;
    return compare_sizes(b->sequence, a->sequence);
}

static json_t *operation(Pool *pool, const char *op, const char *pointer, const json_t *value)
{
    json_t *json = new_object(pool);
    put_text(pool, json, "op", op);
    put_text(pool, json, "path", pointer);
    put(pool, json, "value", value);
    return json;
}

static void emit(Builder *builder, const char *op, const char *pointer, const json_t *value)
{
    append(builder->pool, builder->operations, operation(builder->pool, op, pointer, value));
}

static void set_child(Pool *pool, json_t *parent, const Place *place, const json_t *value)
{
    if (place->is_item)
        append(pool, parent, value);
    else
        put(pool, parent, place->key, value);
}

/* Gives the map or list that the patch adds for a missing parent, creating it on first use. */
static json_t *created_parent(Builder *builder, const Place *place, bool is_list)
{
    Pool *pool = builder->pool;
    const char *pointer = place_pointer(pool, place);
    json_t *value = json_object_get(builder->created, pointer);
    if (value)
        return value;
    value = is_list ? new_array(pool) : new_object(pool);
    put(pool, builder->created, pointer, value);
    if (place->parent->live)
        emit(builder, "add", pointer, value);
    else
        set_child(pool, created_parent(builder, place->parent, place->is_item), place, value);
    return value;
}

static bool is_written(const Place *place)
{
    return place->is_item ? place->live != NULL : field_of(place->parent->live, place->key) != NULL;
}

static void emit_set(Builder *builder, const Edit *edit)
{
    Pool *pool = builder->pool;
    const Place *place = edit->place;
    if (!place->parent->live)
        set_child(pool, created_parent(builder, place->parent, place->is_item), place, edit->value);
    else if (appends(edit))
        emit(builder, "add", pointer_to_key(pool, place_pointer(pool, place->parent), "-"),
             edit->value);
    else
        emit(builder, is_written(place) ? "replace" : "add", place_pointer(pool, place),
             edit->value);
}

/* The server would restore a removed serviceAccountName from the deprecated serviceAccount. */
static void remove_deprecated_service_account(Builder *builder, const Edit *edit)
{
    const Place *pod = edit->place->parent;
    if (pod->shape == &pod_spec_shape && same_text(edit->place->key, "serviceAccountName") &&
        json_string_length(edit->value) == 0 && field_of(pod->live, "serviceAccount"))
        emit(builder, "remove",
             pointer_to_key(builder->pool, place_pointer(builder->pool, pod), "serviceAccount"),
             NULL);
}

static void emit_edit(Builder *builder, const Edit *edit)
{
    Pool *pool = builder->pool;
    const char *pointer = place_pointer(pool, edit->place);
    if (edit->kind == EDIT_MOVE) {
        json_t *move = operation(pool, "move", pointer_to_index(pool, pointer, edit->to), NULL);
        put_text(pool, move, "from", pointer_to_index(pool, pointer, edit->from));
        append(pool, builder->operations, move);
    } else if (edit->kind == EDIT_SET) {
        emit_set(builder, edit);
    } else if (is_written(edit->place)) {
        emit(builder, "remove", pointer, NULL);
    }
    remove_deprecated_service_account(builder, edit);
}

static void guard_entries(Builder *builder, const Place *place, json_t *guarded)
{
    if (!place->parent)
        return;
    guard_entries(builder, place->parent, guarded);
    const Shape *list = place->parent->shape;
    const json_t *name = list->keys ? field_of(place->live, list->keys[0]) : place->live;
    if (list->kind != SHAPE_KEYED || !name)
        return;
    const char *pointer = place_pointer(builder->pool, place);
    pointer = list->keys ? pointer_to_key(builder->pool, pointer, list->keys[0]) : pointer;
    if (!json_object_get(guarded, pointer))
        emit(builder, "test", pointer, name);
    put(builder->pool, guarded, pointer, json_true());
}

/*
 * Whether the patch creates metadata.labels. A change of labels does not raise the generation, so
 * that guard alone would let the patch overwrite labels that somebody has just added.
 */
static bool makes_labels(const Edit *edits, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Place *map = edits[i].place->parent;
        if (!map->live && place_depth(map) == 2 && same_text(map->key, "labels"))
            return true;
    }
    return false;
}

/* The generation is the better guard, because every status write changes the resourceVersion. */
static void emit_guards(Builder *builder, const json_t *live, const Edit *edits, size_t count)
{
    const json_t *uid = dig(live, "metadata.uid");
    const json_t *generation = dig(live, "metadata.generation");
    const json_t *version = dig(live, "metadata.resourceVersion");
    bool has_generation = json_integer_value(generation) > 0;
    if (json_string_length(uid))
        emit(builder, "test", "/metadata/uid", uid);
    if (has_generation)
        emit(builder, "test", "/metadata/generation", generation);
    if (json_string_length(version) && (!has_generation || makes_labels(edits, count)))
        emit(builder, "test", "/metadata/resourceVersion", version);
    json_t *guarded = new_object(builder->pool);
    for (size_t i = 0; i < count && !has_generation && !json_string_length(version); i++)
        guard_entries(builder, edits[i].place, guarded);
}

json_t *patch_build(const Comparison *comparison)
{
    Pool *pool = comparison->pool;
    Edit *edits = NULL;
    size_t count = 0;
    for (size_t i = 0; i < comparison->edit_count; i++)
        if (comparison->edits[i].finding->remedy == REMEDY_PATCH)
            *PUSH(pool, edits, count) = comparison->edits[i];
    if (count == 0)
        return NULL;
    qsort(edits, count, sizeof *edits, compare_edits);
    Builder builder = {pool, new_array(pool), new_object(pool)};
    emit_guards(&builder, comparison->live, edits, count);
    for (size_t i = 0; i < count; i++)
        emit_edit(&builder, &edits[i]);
    return builder.operations;
}
