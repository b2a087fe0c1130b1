/* Implements specdrift_expect(), which merges what a comparator expects into the desired object. */
#include "check/expectations.h"

struct specdrift_expectations {
    Comparison *comparison;
    Value desired;
    specdrift_status status;
};

typedef struct {
    specdrift_expectations *expectations;
    const char *path_text;
    const json_t *json;
    const char *because;
    Path path;
    Value value;
} Expectation;

static Value merge_expectation(Pool *pool, const Expectation *expectation, const Place *place,
                               size_t depth);

static Value partial(Value value)
{
    value.marks |= MARK_PARTIAL;
    return value;
}

/*
 * Adds the key's fields to an entry. A comparator need not repeat them, and an entry that should be
 * absent has nothing else to identify it.
 */
static Value with_key_fields(Pool *pool, Value bare, Value entry)
{
    if (entry.kind == VALUE_NULL) {
        bare.marks = MARK_ABSENT;
        return value_because(pool, bare, entry.because);
    }
    for (size_t i = 0; entry.kind == VALUE_MAP && i < bare.count; i++)
        if (!value_member(entry, bare.members[i].key))
            entry = value_with(pool, entry, bare.members[i].key, bare.members[i].value);
    return entry;
}

static Value merge_into_entry(Pool *pool, const Expectation *expectation, const Place *list,
                              size_t depth)
{
    Value bare = entry_with_key(pool, list->shape, expectation->path.steps[depth], MARK_PARTIAL);
    const char *key = desired_entry_key(pool, list->shape, bare);
    ListBuilder items = {.pool = pool};
    Value old = list->desired->kind == VALUE_LIST ? *list->desired : partial(NULL_VALUE);
    Value entry = partial(bare);
    size_t at = NOWHERE;
    for (size_t i = 0; i < old.count; i++) {
        bool is_it = same_text(key, desired_entry_key(pool, list->shape, old.items[i]));
        entry = is_it && !is_unset(old.items[i]) ? old.items[i] : entry;
        at = is_it && at == NOWHERE ? items.count : at;
        if (!is_it || at == items.count)
            list_add(&items, old.items[i]);
    }
    Place child = place_of_item(list, key, 0, &entry, NULL);
    entry = with_key_fields(pool, bare, merge_expectation(pool, expectation, &child, depth + 1));
    *(at == NOWHERE ? PUSH(pool, items.items, items.count) : &items.items[at]) = entry;
    Value result = value_made_from(pool, list_finish(&items), old);
    result.marks = old.marks & ~MARK_ABSENT;
    return result;
}

static Value merge_expectation(Pool *pool, const Expectation *expectation, const Place *place,
                               size_t depth)
{
    if (depth == expectation->path.count)
        return expectation->value;
    const char *step = expectation->path.steps[depth];
    if (!step || (place->shape->kind != SHAPE_LOOSE && place->shape->kind < SHAPE_STRUCT) ||
        place->shape->kind == SHAPE_LIST)
        pool_fail(pool, "%s: %s can only be expected whole", expectation->path_text,
                  place_path(pool, place));
    if (place->shape->kind == SHAPE_KEYED)
        return merge_into_entry(pool, expectation, place, depth);
    Value map = *place->desired;
    if (map.kind != VALUE_MAP || is_unset(map))
        map = partial(NULL_VALUE);
    const Value *member = value_member(map, step);
    Place child = place_of_member(place, step, member ? member : &NULL_VALUE, NULL);
    map.source = NULL;
    return value_with(pool, map, step, merge_expectation(pool, expectation, &child, depth + 1));
}

static Path checked_path(Pool *pool, const char *text)
{
    Path path;
    const char *problem = path_parse(pool, text ? text : "", &path);
    if (problem)
        pool_fail(pool, "\"%s\" is not a path: %s", text ? text : "", problem);
    return path;
}

static const Trace *trace_of_path(Pool *pool, const char *text)
{
    Path path = checked_path(pool, text);
    const Trace *trace = trace_root(pool, NULL);
    for (size_t i = 0; i < path.count; i++)
        trace = trace_child(pool, trace, path.steps[i] ? path.steps[i] : "*", 0, NULL);
    return trace;
}

static void expect_job(Pool *pool, void *context)
{
    Expectation *expectation = context;
    specdrift_expectations *all = expectation->expectations;
    expectation->path = checked_path(pool, expectation->path_text);
    expectation->value = value_from_json(pool, deep_copy(pool, expectation->json), NULL);
    if (expectation->value.kind == VALUE_NULL)
        expectation->value.marks = MARK_ABSENT;
    if (expectation->because)
        expectation->value.because = trace_of_path(pool, expectation->because);
    expectation->value = value_because(pool, expectation->value, &trace_of_user);
    Place root = comparison_root(all->comparison, &all->desired);
    all->desired = merge_expectation(pool, expectation, &root, 0);
}

/* A failure must not longjmp through the embedder's code, so it is stored and raised afterwards. */
specdrift_status specdrift_expect(specdrift_expectations *expectations, const char *path,
                                  const json_t *value, const char *because)
{
    Pool *pool = expectations->comparison->pool;
    Expectation expectation = {expectations, path, value, because};
    if (expectations->status == SPECDRIFT_OK)
        expectations->status = pool_try(pool, expect_job, &expectation, pool->error);
    return expectations->status;
}

Value with_expectations(Comparison *comparison, const json_t *resource, Value desired)
{
    const specdrift_options *options = comparison->context->options;
    if (!options->comparator)
        return desired;
    specdrift_expectations expectations = {comparison, desired, SPECDRIFT_OK};
    specdrift_status status =
        options->comparator(&expectations, resource, comparison->live, options->comparator_context);
    pool_require(comparison->pool, expectations.status);
    if (status == SPECDRIFT_NO_MEMORY)
        pool_out_of_memory(comparison->pool);
    if (status != SPECDRIFT_OK)
        pool_fail(comparison->pool, "the comparator failed on %s %s", comparison->identity.kind,
                  comparison->identity.name);
    return expectations.desired;
}
