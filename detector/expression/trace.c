/* Builds traces, and turns them into the paths of the fields that they name. */
#include "expression/trace.h"

/* Traces share their parts, so a walk could visit a part very many times. These limit it. */
enum { MAX_VISITS = 4096, MAX_PATHS = 32 };

const Trace trace_of_user = {TRACE_OUTSIDE, .origins = ORIGIN_SET_FIELD};
const Trace trace_of_cluster = {TRACE_OUTSIDE, .origins = ORIGIN_CLUSTER};
const Trace trace_of_release = {TRACE_OUTSIDE, .origins = ORIGIN_RELEASE};
const Trace trace_of_guessed_release = {TRACE_OUTSIDE, .guesses_release = true,
                                        .origins = ORIGIN_RELEASE};

void sensitive_add(Pool *pool, Sensitive *root, Path path)
{
    for (size_t i = 0; i < path.count; i++) {
        Sensitive *next = NULL;
        for (size_t j = 0; j < root->child_count; j++)
            if (root->children[j].step == path.steps[i] ||
                same_text(root->children[j].step, path.steps[i]))
                next = &root->children[j];
        root = next ? next : PUSH(pool, root->children, root->child_count);
        root->step = path.steps[i];
    }
    root->ends = true;
}

const Trace *trace_root(Pool *pool, const Sensitive *sensitive)
{
    Trace *root = NEW(pool, Trace);
    *root = (Trace){.has_field = true, .origins = ORIGIN_UNSET_FIELD, .sensitive = sensitive};
    return root;
}

static uint8_t origin_of_field(const Trace *parent, const char *key, const json_t *value)
{
    if (parent->origins == ORIGIN_CLUSTER || (!parent->left && same_text(key, "status")))
        return ORIGIN_CLUSTER;
    if (parent->origins ? !parent->left && same_text(key, "metadata")
                        : !same_text(key, "labels") && !same_text(key, "annotations"))
        return 0;
    /* Searching a list in vain must not count as a request, so only its items count as set. */
    bool is_set = value && !json_is_null(value) && !json_array_size(value) &&
                  (!json_is_string(value) || json_string_length(value));
    return is_set ? ORIGIN_SET_FIELD : ORIGIN_UNSET_FIELD;
}

const Trace *trace_child(Pool *pool, const Trace *parent, const char *key, size_t index,
                         const json_t *value)
{
    if (!parent)
        return NULL;
    Trace *child = NEW(pool, Trace);
    *child = (Trace){.secret = parent->secret,
                     .has_field = true,
                     .origins = origin_of_field(parent, key, value),
                     .left = parent,
                     .key = key,
                     .index = index};
    for (size_t i = 0; parent->sensitive && i < parent->sensitive->child_count; i++) {
        const Sensitive *next = &parent->sensitive->children[i];
        if (!next->step || same_text(next->step, key)) {
            child->sensitive = next;
            child->secret |= next->ends;
        }
    }
    return child;
}

const Trace *trace_unknown(Pool *pool, const char *reason)
{
    Trace *trace = NEW(pool, Trace);
    *trace = (Trace){.kind = TRACE_UNKNOWN, .unknown_reason = reason};
    return trace;
}

const Trace *trace_switch(Pool *pool, const Trace *condition)
{
    if (!condition)
        return NULL;
    uint8_t origins = condition->origins | condition->switch_origins;
    /* What only some releases have is not something that the resource alone turns on. */
    if ((origins & ORIGIN_RELEASE) && origins != ORIGIN_RELEASE)
        origins = ORIGIN_RELEASE | ORIGIN_CLUSTER;
    Trace *trace = NEW(pool, Trace);
    *trace = (Trace){.kind = TRACE_SWITCH,
                     .secret = condition->secret,
                     .has_field = condition->has_field,
                     .guesses_release = condition->guesses_release,
                     .switch_origins = origins,
                     .left = condition,
                     .unknown_reason = condition->unknown_reason};
    return trace;
}

const Trace *trace_as_choice(Pool *pool, const Trace *switches)
{
    if (!switches || !switches->switch_origins)
        return NULL;
    Trace *choice = NEW(pool, Trace);
    *choice = (Trace){.kind = TRACE_SWITCH,
                      .has_field = switches->has_field,
                      .guesses_release = switches->guesses_release,
                      .origins = switches->switch_origins,
                      .left = switches};
    return choice;
}

const Trace *trace_as_hint(Pool *pool, const Trace *fields)
{
    Trace *hint = NEW(pool, Trace);
    *hint = (Trace){.kind = TRACE_SWITCH,
                    .has_field = trace_has_field(fields),
                    .origins = ORIGIN_UNSET_FIELD,
                    .left = fields};
    return hint;
}

const Trace *trace_omitted(Pool *pool, const Trace *item, const char *text)
{
    if (!item)
        return NULL;
    Trace *omitted = NEW(pool, Trace);
    *omitted = (Trace){.kind = TRACE_OMITTED,
                       .secret = item->secret,
                       .has_field = item->has_field,
                       .guesses_release = item->guesses_release,
                       .switch_origins = item->origins | item->switch_origins,
                       .left = item,
                       .key = text,
                       .unknown_reason = item->unknown_reason};
    return omitted;
}

const Trace *trace_join(Pool *pool, const Trace *a, const Trace *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    Trace *join = NEW(pool, Trace);
    *join = (Trace){.kind = TRACE_JOIN,
                    .secret = a->secret || b->secret,
                    .has_field = a->has_field || b->has_field,
                    .guesses_release = a->guesses_release || b->guesses_release,
                    .origins = a->origins | b->origins,
                    .switch_origins = a->switch_origins | b->switch_origins,
                    .left = a,
                    .right = b,
                    .unknown_reason = a->unknown_reason ? a->unknown_reason : b->unknown_reason};
    return join;
}

/* The steps from the root to a field. */
static const Trace **steps_to(Pool *pool, const Trace *field, size_t *count)
{
    *count = 0;
    for (const Trace *step = field; step->left; step = step->left)
        ++*count;
    const Trace **steps = NEW_ARRAY(pool, const Trace *, *count);
    for (size_t i = *count; i > 0; field = field->left)
        steps[--i] = field;
    return steps;
}

const char *trace_path(Pool *pool, const Trace *field)
{
    size_t count;
    const Trace **steps = steps_to(pool, field, &count);
    Text path = {.pool = pool};
    for (size_t i = 0; i < count; i++)
        if (steps[i]->key)
            path_add_field(&path, steps[i]->key);
        else
            text_add_format(&path, "[%zu]", steps[i]->index);
    return text_string(&path);
}

const char *trace_pointer(Pool *pool, const Trace *field)
{
    size_t count;
    const Trace **steps = steps_to(pool, field, &count);
    const char *pointer = "";
    for (size_t i = 0; i < count; i++)
        pointer = steps[i]->key ? pointer_to_key(pool, pointer, steps[i]->key)
                                : pointer_to_index(pool, pointer, steps[i]->index);
    return pointer;
}

const Trace *trace_first_field(const Trace *trace)
{
    if (!trace_has_field(trace))
        return NULL;
    while (trace->kind != TRACE_FIELD)
        trace = trace->left->has_field ? trace->left : trace->right;
    return trace;
}

static json_t *collect_paths(Pool *pool, const Trace *trace)
{
    json_t *paths = new_array(pool);
    const Trace **stack = NULL;
    size_t depth = 0;
    for (int visits = 0; trace && visits < MAX_VISITS; visits++) {
        if (trace->kind != TRACE_FIELD && trace->has_field) {
            if (trace->right)
                *PUSH(pool, stack, depth) = trace->right;
            trace = trace->left;
            continue;
        }
        const char *path = trace->kind == TRACE_FIELD ? trace_path(pool, trace) : NULL;
        if (path && !has_text_item(paths, path) && json_array_size(paths) < MAX_PATHS)
            append(pool, paths, new_text(pool, path));
        trace = depth ? stack[--depth] : NULL;
    }
    return paths;
}

static bool leads_to_another(const json_t *paths, const char *path)
{
    const json_t *other;
    EACH_ITEM (other, paths) {
        const char *text = json_string_value(other);
        if (starts_with(text, path) && (text[strlen(path)] == '.' || text[strlen(path)] == '['))
            return true;
    }
    return false;
}

json_t *trace_paths(Pool *pool, const Trace *trace)
{
    json_t *all = collect_paths(pool, trace);
    json_t *paths = new_array(pool);
    const json_t *path;
    EACH_ITEM (path, all)
        if (!leads_to_another(all, json_string_value(path)))
            append(pool, paths, path);
    return paths;
}
