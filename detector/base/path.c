/* Parses, matches and prints the paths of fields. */
#include "base/path.h"

#include "base/json.h"

static const char *quoted_end(const char *at)
{
    for (at++; *at && *at != '"'; at++)
        at += at[0] == '\\' && at[1];
    return *at ? at + 1 : NULL;
}

static const char *read_bracket(Pool *pool, const char **cursor, const char **step)
{
    const char *start = *cursor + 1;
    const char *end = *start == '"' ? quoted_end(start) : strchr(start, ']');
    if (!end || *end != ']')
        return "a [ is not closed";
    size_t length = (size_t)(end - start);
    *cursor = end + 1;
    if (*start == '"') {
        *step = json_string_value(parse_json(pool, start, length, NULL));
        return *step ? NULL : "a quoted key is not a JSON string";
    }
    *step = length == 1 && *start == '*' ? NULL : copy_bytes(pool, start, length);
    return length ? NULL : "[] holds no key";
}

static const char *read_field(Pool *pool, const char **cursor, const char **step)
{
    size_t length = strcspn(*cursor, ".[]\" \t\n");
    *step = copy_bytes(pool, *cursor, length);
    *cursor += length;
    return length ? NULL : "a field name is missing";
}

const char *path_parse(Pool *pool, const char *text, Path *path)
{
    *path = (Path){0};
    do {
        const char *step = NULL;
        bool bracket = *text == '[';
        if (!bracket && path->count > 0 && *text++ != '.')
            return "expected . or [ between steps";
        const char *problem =
            bracket ? read_bracket(pool, &text, &step) : read_field(pool, &text, &step);
        if (problem)
            return problem;
        if (path->count == MAX_NESTING)
            return "it has too many steps";
        *PUSH(pool, path->steps, path->count) = step;
    } while (*text);
    return NULL;
}

/* TCP is the default protocol, so ports[80] names ports[80/TCP]. */
bool path_step_matches(const char *step, const char *name)
{
    if (!step || same_text(step, name))
        return true;
    return name && is_digit(*step) && starts_with(name, step) &&
           same_text(name + strlen(step), "/TCP");
}

bool path_equal(Path a, Path b)
{
    for (size_t i = 0; i < a.count && i < b.count; i++)
        if (!path_step_matches(a.steps[i], b.steps[i]))
            return false;
    return a.count == b.count;
}

static void add_quoted_key(Text *path, const char *key)
{
    text_add(path, "[");
    text_add_quoted(path, key, strlen(key));
    text_add(path, "]");
}

void path_add_field(Text *path, const char *name)
{
    bool plain = *name && !is_digit(*name);
    for (const char *c = name; *c; c++)
        plain = plain && is_name_character(*c);
    if (plain)
        text_add_listed(path, ".", name);
    else
        add_quoted_key(path, name);
}

void path_add_entry(Text *path, const char *key)
{
    bool plain = *key;
    for (const char *c = key; *c; c++)
        plain = plain && (is_name_character(*c) || strchr("-./:", *c));
    if (plain)
        text_add_format(path, "[%s]", key);
    else
        add_quoted_key(path, key);
}

const char *path_to_field(Pool *pool, const char *path, const char *name)
{
    Text text = {.pool = pool};
    text_add(&text, path);
    path_add_field(&text, name);
    return text_string(&text);
}

bool path_is_within(const char *path, const char *outer)
{
    return !*outer || (starts_with(path, outer) && strchr(".[", path[strlen(outer)]));
}
