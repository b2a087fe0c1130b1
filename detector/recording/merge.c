/* Merges two runs of an operator into what they agree on. */
#include "recording/recording.h"

/* ---- Texts ---- */

/* A colon does not part words, because two times agree up to one of theirs. */
static bool parts_words(char c)
{
    return strchr(" \t\"'=,;[]{}<>", c) != NULL;
}

/* Marks the words from the first that differs to the last. */
static const char *merge_lines(Pool *pool, const char *a, const char *b)
{
    size_t start = 0, a_end = strlen(a), b_end = strlen(b);
    if (same_text(a, b))
        return a;
    while (a[start] && a[start] == b[start])
        start++;
    while (start && !parts_words(a[start - 1]))
        start--;
    while (a_end > start && b_end > start && a[a_end - 1] == b[b_end - 1])
        a_end--, b_end--;
    /* An equals sign at this end is the padding of base64, which a real value may not have. */
    while (a[a_end] && (a[a_end] == '=' || !parts_words(a[a_end])))
        a_end++;
    /* Marks have spaces in them, so a cut could fall inside one that the line has already. */
    const char *mark = strstr(a, MARK_START);
    start = mark && mark < a + start ? (size_t)(mark - a) : start;
    return format_text(pool, "%s" VARIES "%s", copy_bytes(pool, a, start), mark ? "" : a + a_end);
}

static json_t *merge_texts(Pool *pool, const json_t *first, const json_t *second)
{
    const json_t *lines = lines_of(pool, first), *others = lines_of(pool, second), *line;
    if (json_array_size(lines) != json_array_size(others))
        return new_text(pool, VARIES);
    Text merged = {.pool = pool};
    const char *previous = NULL;
    EACH_ITEM (line, lines) {
        const char *next = merge_lines(pool, json_string_value(line),
                                       json_string_value(json_array_get(others, line_index)));
        /* One mark stands for a run of random lines, since the next key may have more or fewer. */
        if (!same_text(next, VARIES) || !same_text(previous, VARIES))
            text_add_format(&merged, "%s%s", line_index ? "\n" : "", next);
        previous = next;
    }
    return new_text(pool, text_string(&merged));
}

/* ---- Lists ---- */

/* The entries by name; NULL unless each has a name of its own. */
static json_t *by_name(Pool *pool, const json_t *list)
{
    json_t *entries = new_object(pool);
    const json_t *entry;
    EACH_ITEM (entry, list)
        if (dig_text(entry, "name"))
            put(pool, entries, dig_text(entry, "name"), entry);
    return json_object_size(entries) == json_array_size(list) ? entries : NULL;
}

static json_t *sorted_by_name(Pool *pool, const json_t *list)
{
    size_t count = json_array_size(list);
    const json_t **entries = NEW_ARRAY(pool, const json_t *, count), *entry;
    EACH_ITEM (entry, list) {
        size_t at = entry_index;
        for (; at && strcmp(dig_text(entries[at - 1], "name"), dig_text(entry, "name")) > 0; at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
    }
    json_t *sorted = new_array(pool);
    for (size_t i = 0; i < count; i++)
        append(pool, sorted, entries[i]);
    return sorted;
}

/* A list that the operator shuffles is sorted, unless variables in it refer to one another. */
static json_t *merge_named(Pool *pool, const json_t *first, const json_t *second)
{
    const json_t *others = by_name(pool, second), *entry;
    json_t *merged = new_array(pool);
    bool is_shuffled = false;
    EACH_ITEM (entry, first) {
        const json_t *other = field_of(others, dig_text(entry, "name"));
        is_shuffled |= other && other != json_array_get(second, entry_index);
        append(pool, merged, other ? merge_runs(pool, entry, other, NULL) : NULL);
    }
    size_t shared = json_array_size(merged);
    if (shared < json_array_size(first) || shared < json_array_size(second))
        append(pool, merged, new_text(pool, VARIES));
    else if (is_shuffled && !strstr(encode_json(pool, merged), "$("))
        return sorted_by_name(pool, merged);
    return merged;
}

static json_t *merge_lists(Pool *pool, const json_t *first, const json_t *second, const char *key)
{
    if (json_is_string(json_array_get(first, 0)) && differs_only_in_order(pool, first, second, key))
        return (json_t *)first;
    if (by_name(pool, first) && by_name(pool, second))
        return merge_named(pool, first, second);
    if (json_array_size(first) != json_array_size(second) ||
        differs_only_in_order(pool, first, second, NULL))
        return new_text(pool, VARIES);
    json_t *merged = new_array(pool);
    const json_t *item;
    EACH_ITEM (item, first)
        append(pool, merged, merge_runs(pool, item, json_array_get(second, item_index), NULL));
    return merged;
}

static json_t *merge_maps(Pool *pool, const json_t *first, const json_t *second)
{
    json_t *merged = new_object(pool);
    const char *key;
    const json_t *member;
    EACH_FIELD (key, member, first)
        put(pool, merged, key, merge_runs(pool, member, json_object_get(second, key), key));
    EACH_FIELD (key, member, second)
        if (!json_object_get(first, key))
            put_text(pool, merged, key, VARIES);
    return merged;
}

json_t *merge_runs(Pool *pool, const json_t *first, const json_t *second, const char *key)
{
    if (same_json(first, second))
        return (json_t *)first;
    if (json_is_string(first) && json_is_string(second))
        return differs_only_in_order(pool, first, second, key) ? (json_t *)first
                                                               : merge_texts(pool, first, second);
    if (json_is_array(first) && json_is_array(second))
        return merge_lists(pool, first, second, key);
    if (json_is_object(first) && json_is_object(second))
        return merge_maps(pool, first, second);
    return new_text(pool, VARIES);
}
