/*
 * Expands a compiled template into a value.
 *
 * A branch of $if that is not taken is expanded too, and marked absent. That is how a comparison
 * knows which entries must not be there. Errors in such a branch are never raised.
 */
#include "derive/template.h"
#include "expression/functions.h"

enum { OPEN_MARKS = MARK_COPIED | MARK_OPEN };

static Value expand_text(Eval *eval, const Template *template, const Frame *frame)
{
    Pool *pool = eval->pool;
    ListBuilder parts = {.pool = pool};
    Text text = {.pool = pool};
    const Trace *because = NULL;
    for (size_t i = 0; i < template->count; i++) {
        Value part = value_as_text(pool, template_expand(eval, template->children[i], frame));
        because = trace_join(pool, because, value_trace(pool, part));
        if (part.kind == VALUE_ERROR)
            return part;
        if (is_unset(part))
            continue;
        if (part.kind == VALUE_LIST || part.kind == VALUE_MAP)
            return value_wrong_type(pool, part, "a string");
        if (part.kind == VALUE_TEXT) {
            text_add_bytes(&text, part.text, part.count);
            continue;
        }
        list_add(&parts, value_built(&text));
        list_add(&parts, part.kind == VALUE_PATTERN ? propagate(part) : part);
        text = (Text){.pool = pool};
    }
    Value result = value_built(&text);
    if (parts.count) {
        list_add(&parts, result);
        result = list_finish(&parts);
        result.kind = VALUE_PATTERN;
    }
    return value_because(pool, result, because);
}

static Value expand_map(Eval *eval, const Template *template, const Frame *frame)
{
    Pool *pool = eval->pool;
    MapBuilder map = {.pool = pool};
    const Trace *keys = NULL;
    for (size_t i = 0; i < template->count; i += 2) {
        Value key = value_as_text(pool, template_expand(eval, template->children[i], frame));
        Value value = template_expand(eval, template->children[i + 1], frame);
        keys = trace_join(pool, keys, value_trace(pool, key));
        if (!is_settled(key))
            return propagate(key);
        if (key.kind == VALUE_TEXT)
            map_set(&map, key.text, value);
        else if (!is_unset(key))
            return value_wrong_type(pool, key, "a string");
    }
    Value result = value_because(pool, map_finish(&map), keys);
    result.marks = trace_has_field(keys) ? MARK_OPEN : 0;
    return result;
}

static void lay_over(MapBuilder *map, Value layer)
{
    Value below = map_finish(map);
    for (size_t i = 0; layer.kind == VALUE_MAP && i < layer.count; i++) {
        Member member = layer.members[i];
        member.value.marks |= layer.marks & (MARK_ABSENT | MARK_UNDECIDED | MARK_COPIED);
        if (layer.marks & (MARK_ABSENT | MARK_UNDECIDED))
            member.value = value_because(map->pool, member.value, layer.because);
        if (!(member.value.marks & MARK_ABSENT) || !value_member(below, member.key))
            map_set(map, member.key, member.value);
    }
}

static Value expand_layers(Eval *eval, const Template *template, const Frame *frame)
{
    MapBuilder map = {.pool = eval->pool};
    Value open_marks = NULL_VALUE;
    for (size_t i = 0; i < template->count; i++) {
        Value layer = template_expand(eval, template->children[i], frame);
        if (layer.kind != VALUE_MAP && !is_unset(layer))
            return is_settled(layer) ? value_wrong_type(eval->pool, layer, "a map")
                                     : propagate(layer);
        eval_spend(eval, layer.count * (map.count + layer.count) / 16);
        lay_over(&map, layer);
        if (layer.marks & OPEN_MARKS) {
            open_marks.marks = MARK_OPEN;
            open_marks = value_made_from(eval->pool, open_marks, layer);
        }
    }
    Value result = value_because(eval->pool, map_finish(&map), open_marks.because);
    result.marks = open_marks.marks;
    return result;
}

static Value marked(Value value, int marks)
{
    value.marks |= (uint8_t)marks;
    return value;
}

static Value with_absences(Pool *pool, Value chosen, Value other, const Trace *condition);

static Value members_with_absences(Pool *pool, Value chosen, Value other, const Trace *condition)
{
    MapBuilder map = {.pool = pool};
    const Trace *switched = trace_switch(pool, condition);
    for (size_t i = 0; i < chosen.count; i++) {
        Member member = chosen.members[i];
        const Value *theirs = value_member(other, member.key);
        member.value = theirs ? with_absences(pool, member.value, *theirs, condition)
                              : value_because(pool, member.value, switched);
        *PUSH(pool, map.members, map.count) = member;
    }
    for (size_t i = 0; i < other.count; i++) {
        Member member = other.members[i];
        member.value = marked(value_because(pool, member.value, switched), MARK_ABSENT);
        if (!value_member(chosen, member.key))
            *PUSH(pool, map.members, map.count) = member;
    }
    return map_finish(&map);
}

static Value items_with_absences(Pool *pool, Value chosen, Value other, const Trace *condition)
{
    ListBuilder list = {.pool = pool};
    for (size_t i = 0; i < chosen.count + other.count; i++)
        list_add(&list, i < chosen.count ? chosen.items[i]
                                         : marked(other.items[i - chosen.count], MARK_ABSENT));
    return value_because(pool, list_finish(&list), condition);
}

/*
 * Adds to the chosen branch whatever only the other branch has, marked absent. With {a: 1} chosen
 * over {b: 2}, the result says that a is 1 and that b must not be there. Each part in which the
 * branches differ is traced to the condition.
 */
static Value with_absences(Pool *pool, Value chosen, Value other, const Trace *condition)
{
    chosen.marks |= other.marks & OPEN_MARKS;
    if (chosen.kind != other.kind || (chosen.kind != VALUE_MAP && chosen.kind != VALUE_LIST))
        return value_equal(chosen, other) ? chosen : value_because(pool, chosen, condition);
    Value merged = (chosen.kind == VALUE_MAP ? members_with_absences
                                             : items_with_absences)(pool, chosen, other, condition);
    return marked(value_made_from(pool, merged, chosen), chosen.marks);
}

static Value expand_if(Eval *eval, const Template *template, const Frame *frame)
{
    Value condition = eval_condition(eval, template->expr, frame);
    if (condition.kind == VALUE_ERROR)
        return condition;
    Value result = template_expand(eval, template->children[0], frame);
    if (condition.kind != VALUE_BOOL) {
        /*
         * The condition is unknown. A map with no $else is kept and marked undecided, because as an
         * entry of a list it still has the key that identifies it. Anything else becomes unknown.
         */
        if (template->count > 1)
            result = value_because(
                eval->pool, result,
                value_deep_trace(eval->pool, template_expand(eval, template->children[1], frame)));
        if (template->count > 1 || result.kind != VALUE_MAP)
            return value_because(eval->pool, condition, value_deep_trace(eval->pool, result));
        result.marks = (result.marks & ~MARK_ABSENT) | MARK_UNDECIDED;
    } else if (template->count > 1) {
        Value otherwise = template_expand(eval, template->children[1], frame);
        result = condition.boolean
                     ? with_absences(eval->pool, result, otherwise, condition.because)
                     : with_absences(eval->pool, otherwise, result, condition.because);
    } else if (!condition.boolean) {
        result.marks |= MARK_ABSENT;
    }
    return value_because(eval->pool, result, trace_switch(eval->pool, condition.because));
}

/*
 * The list that items are being added to, and the marks and trace that the enclosing $if and $each
 * put on each item.
 */
typedef struct {
    ListBuilder *list;
    Value *whole; /* Gathers the marks and the trace of the list itself. */
    int marks;
    const Trace *because;
} Splice;

static void splice(Eval *eval, Splice into, const Template *template, const Frame *frame);

static void add_item(Splice into, Value item)
{
    list_add(into.list, marked(value_because(into.list->pool, item, into.because), into.marks));
}

/* A list after $then or $else adds its items to the outer list, instead of nesting in it. */
static void splice_body(Eval *eval, Splice into, const Template *body, const Frame *frame)
{
    if (body->kind == TEMPLATE_LIST)
        for (size_t i = 0; i < body->count; i++)
            splice(eval, into, body->children[i], frame);
    else if (body->kind == TEMPLATE_CONSTANT && body->constant.kind == VALUE_LIST)
        for (size_t i = 0; i < body->constant.count; i++)
            add_item(into, body->constant.items[i]);
    else
        splice(eval, into, body, frame);
}

static void splice_if(Eval *eval, Splice into, const Template *template, const Frame *frame)
{
    Value condition = eval_condition(eval, template->expr, frame);
    if (condition.kind == VALUE_ERROR && !(into.marks & MARK_ABSENT))
        add_item(into, condition);
    into.because =
        trace_join(eval->pool, into.because, trace_switch(eval->pool, condition.because));
    /* With an $else, the condition also chooses between two contents. */
    if (template->count > 1)
        into.because = trace_join(eval->pool, into.because, condition.because);
    for (size_t i = 0; i < template->count; i++) {
        Splice branch = into;
        if (condition.kind != VALUE_BOOL)
            branch.marks |= MARK_UNDECIDED;
        else if (condition.boolean != (i == 0))
            branch.marks |= MARK_ABSENT;
        splice_body(eval, branch, template->children[i], frame);
    }
}

static void splice_each(Eval *eval, Splice into, const Template *template, const Frame *frame)
{
    Value range = eval_range(eval, template->expr, frame);
    if (range.kind != VALUE_LIST) {
        /* It stands for any number of items, which may be none. */
        add_item(into, marked(range, range.kind == VALUE_ERROR ? 0 : MARK_UNDECIDED));
        return;
    }
    if (range.marks & OPEN_MARKS)
        *into.whole = marked(value_made_from(eval->pool, *into.whole, range), MARK_OPEN);
    /* Items that exist because of what is in the cluster are no constants. */
    if (range.because && (range.because->origins & ORIGIN_CLUSTER))
        into.because = trace_join(eval->pool, into.because, &trace_of_cluster);
    for (size_t i = 0; i < range.count; i++) {
        eval_spend(eval, 1);
        if (template->count)
            splice_body(eval, into, template->children[0], &(Frame){range.items[i], frame});
        else
            add_item(into, range.items[i]);
    }
}

static void splice(Eval *eval, Splice into, const Template *template, const Frame *frame)
{
    if (template->kind == TEMPLATE_IF)
        splice_if(eval, into, template, frame);
    else if (template->kind == TEMPLATE_EACH)
        splice_each(eval, into, template, frame);
    else
        add_item(into, template_expand(eval, template, frame));
}

static Value expand_list(Eval *eval, const Template *template, const Frame *frame)
{
    ListBuilder list = {.pool = eval->pool};
    Value whole = {.marks = template->ordered ? MARK_ORDERED : 0};
    splice_body(eval, (Splice){&list, &whole, 0, NULL}, template, frame);
    return marked(value_because(eval->pool, list_finish(&list), whole.because), whole.marks);
}

Value template_expand(Eval *eval, const Template *template, const Frame *frame)
{
    switch (template->kind) {
    case TEMPLATE_CONSTANT:
        return template->constant;
    case TEMPLATE_EXPRESSION:
        return eval_expr(eval, template->expr, frame);
    case TEMPLATE_TEXT:
        return expand_text(eval, template, frame);
    case TEMPLATE_JSON:
        return marked(template_expand(eval, template->children[0], frame), MARK_JSON);
    case TEMPLATE_MAP:
        return expand_map(eval, template, frame);
    case TEMPLATE_LAYERS:
        return expand_layers(eval, template, frame);
    case TEMPLATE_IF:
        return expand_if(eval, template, frame);
    default:
        return expand_list(eval, template, frame);
    }
}
