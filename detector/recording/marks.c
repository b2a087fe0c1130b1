/* Reads the marks in a recording. */
#include "recording/marks.h"

typedef struct {
    const char *start; /* NULL if there is no mark. */
    const char *end;
} Mark;

static Mark next_mark(const char *text)
{
    const char *start = strstr(text, MARK_START);
    const char *last = start ? strstr(start, MARK_END) : NULL;
    return last ? (Mark){start, last + strlen(MARK_END)} : (Mark){0};
}

static Value unknown_for(Pool *pool, Mark mark)
{
    const char *reason = mark.start + strlen(MARK_START);
    size_t length = (size_t)(mark.end - reason) - strlen(MARK_END);
    return value_unknown(pool, copy_bytes(pool, reason, length));
}

static Value pattern_of(Pool *pool, const char *text)
{
    ListBuilder parts = {.pool = pool};
    for (Mark mark; (mark = next_mark(text)).start; text = mark.end) {
        if (mark.start > text)
            list_add(&parts, value_text(copy_bytes(pool, text, (size_t)(mark.start - text))));
        list_add(&parts, unknown_for(pool, mark));
    }
    if (*text)
        list_add(&parts, value_text(text));
    Value pattern = list_finish(&parts);
    pattern.kind = VALUE_PATTERN;
    return pattern.count == 1 ? pattern.items[0] : pattern;
}

static Value with_unknowns(Pool *pool, Value value)
{
    if (value.kind == VALUE_TEXT && next_mark(value.text).start)
        return pattern_of(pool, value.text);
    if (value.kind == VALUE_LIST) {
        Value *items = NEW_ARRAY(pool, Value, value.count);
        for (size_t i = 0; i < value.count; i++)
            items[i] = with_unknowns(pool, value.items[i]);
        value.items = items;
    } else if (value.kind == VALUE_MAP) {
        Member *members = NEW_ARRAY(pool, Member, value.count);
        for (size_t i = 0; i < value.count; i++)
            members[i] =
                (Member){value.members[i].key, with_unknowns(pool, value.members[i].value)};
        value.members = members;
    }
    return value;
}

Value value_from_recorded(Pool *pool, const json_t *recorded)
{
    return with_unknowns(pool, value_from_object(pool, recorded, NULL));
}

static json_t *text_without_marks(Pool *pool, const char *text)
{
    Text rest = {.pool = pool};
    for (Mark mark; (mark = next_mark(text)).start; text = mark.end)
        text_add_bytes(&rest, text, (size_t)(mark.start - text));
    text_add(&rest, text);
    return new_text(pool, text_string(&rest));
}

json_t *without_marks(Pool *pool, const json_t *recorded)
{
    if (json_is_string(recorded))
        return text_without_marks(pool, json_string_value(recorded));
    if (!json_is_object(recorded) && !json_is_array(recorded))
        return (json_t *)recorded;
    json_t *copy = json_is_array(recorded) ? new_array(pool) : new_object(pool);
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, recorded)
        put(pool, copy, key, without_marks(pool, part));
    EACH_ITEM (part, recorded)
        append(pool, copy, without_marks(pool, part));
    return copy;
}
