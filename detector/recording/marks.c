/* Reads the marks in a recording, and matches texts against those that hold some. */
#include "recording/recording.h"

#include "compare/pattern.h"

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
    return pattern.count == 1 && pattern.items[0].kind == VALUE_UNKNOWN ? pattern.items[0]
                                                                        : pattern;
}

/*
 * A Secret's data is recorded decoded, if at all. The comparators would take a plain text there for
 * base64 and drop its line breaks, but they leave a pattern as it is.
 */
static Value with_unknowns(Pool *pool, Value value, bool is_secret)
{
    if (value.kind == VALUE_TEXT &&
        (next_mark(value.text).start || (is_secret && strpbrk(value.text, "\r\n"))))
        return pattern_of(pool, value.text);
    if (value.kind == VALUE_LIST) {
        Value *items = NEW_ARRAY(pool, Value, value.count);
        for (size_t i = 0; i < value.count; i++)
            items[i] = with_unknowns(pool, value.items[i], is_secret);
        value.items = items;
    } else if (value.kind == VALUE_MAP) {
        Member *members = NEW_ARRAY(pool, Member, value.count);
        for (size_t i = 0; i < value.count; i++)
            members[i] = (Member){value.members[i].key,
                                  with_unknowns(pool, value.members[i].value, is_secret)};
        value.members = members;
    }
    return value;
}

Value value_from_recorded(Pool *pool, const json_t *recorded)
{
    return with_unknowns(pool, value_from_object(pool, recorded, NULL),
                         same_text(dig_text(recorded, "kind"), "Secret"));
}

const json_t *recorded_text(Pool *pool, const Value *desired)
{
    if (!desired || (desired->kind != VALUE_TEXT && desired->kind != VALUE_PATTERN))
        return NULL;
    Text text = {.pool = pool};
    text_add(&text, desired->kind == VALUE_TEXT ? desired->text : "");
    for (size_t i = 0; desired->kind == VALUE_PATTERN && i < desired->count; i++)
        text_add(&text, desired->items[i].kind == VALUE_TEXT ? desired->items[i].text : VARIES);
    return new_text(pool, text_string(&text));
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

/* ---- Matching ---- */

static bool fits(Pool *pool, const json_t *text, const json_t *recorded)
{
    Value pattern = pattern_of(pool, json_string_value(recorded));
    return pattern.kind == VALUE_UNKNOWN ||
           pattern_equality(pool, pattern, value_text(json_string_value(text))) != DIFFERENT;
}

/* A mark that has a line to itself may stand for any number of lines, such as those of a key. */
static bool has_wholly_marked_line(Pool *pool, const json_t *recorded)
{
    const json_t *lines = lines_of(pool, recorded), *line;
    EACH_ITEM (line, lines) {
        const char *rest = json_string_value(without_marks(pool, line));
        if (next_mark(json_string_value(line)).start && !rest[strspn(rest, " \t\r")])
            return true;
    }
    return false;
}

const json_t *with_marked_lines(Pool *pool, const json_t *text, const json_t *recorded)
{
    if (!json_is_string(text) || !next_mark(json_string_value(recorded)).start)
        return text;
    if (has_wholly_marked_line(pool, recorded) && fits(pool, text, recorded))
        return recorded;
    const json_t *lines = lines_of(pool, text), *patterns = lines_of(pool, recorded), *line,
                 *pattern;
    Text marked = {.pool = pool};
    EACH_ITEM (line, lines) {
        const json_t *chosen = line;
        EACH_ITEM (pattern, has_text_item(patterns, json_string_value(line)) ? NULL : patterns)
            if (next_mark(json_string_value(pattern)).start &&
                !has_wholly_marked_line(pool, pattern) && fits(pool, line, pattern))
                chosen = pattern;
        text_add_format(&marked, "%s%s", line_index ? "\n" : "", json_string_value(chosen));
    }
    return new_text(pool, text_string(&marked));
}

/*
 * To the comparators an unknown part matches any text, so it would swallow a stale line that
 * follows it. One more line break at the end keeps such a text from matching.
 */
static const json_t *confine(const json_t *recorded, const json_t *live, void *pool)
{
    bool may_swallow =
        json_is_string(recorded) && next_mark(json_string_value(recorded)).start &&
        json_array_size(lines_of(pool, live)) > json_array_size(lines_of(pool, recorded)) &&
        !has_wholly_marked_line(pool, recorded) && fits(pool, live, recorded);
    return may_swallow ? new_text(pool, format_text(pool, "%s\n", json_string_value(recorded)))
                       : recorded;
}

const json_t *with_marks_confined(Pool *pool, const json_t *recorded, const json_t *live)
{
    return with_parts_changed(pool, recorded, live, confine, pool);
}
