/* Learns from two runs of one spec what an operator makes up anew each time, and hides it. */
#include "probe/installation.h"

/* A shorter random text could be part of another by chance. */
enum { SHORTEST_SECRET = 8 };

Variation variation_new(Pool *pool)
{
    return (Variation){pool, new_object(pool), new_object(pool), new_object(pool)};
}

json_t *lines_of(Pool *pool, const json_t *text)
{
    json_t *lines = new_array(pool);
    for (const char *at = json_string_value(text); at;) {
        const char *end = strchr(at, '\n');
        append(pool, lines, new_bytes(pool, at, end ? (size_t)(end - at) : strlen(at)));
        at = end ? end + 1 : NULL;
    }
    return lines;
}

/* Entries go by name where they have one, since some operators shuffle their lists. */
static const char *place_of_entry(Pool *pool, const char *place, const json_t *entry, size_t index)
{
    const char *name = dig_text(entry, "name");
    return name ? format_text(pool, "%s [%s]", place, name)
                : format_text(pool, "%s [%zu]", place, index);
}

static const char *place_of_field(Pool *pool, const char *place, const char *key)
{
    return format_text(pool, "%s %s", place, key);
}

/* ---- Random secrets, which other objects repeat ---- */

static void learn_secrets(Variation *variation, const json_t *first, const json_t *second)
{
    const char *label, *key;
    const json_t *object, *value;
    EACH_FIELD (label, object, first)
        EACH_FIELD (key, value, starts_with(label, "Secret/") ? dig(object, "data") : NULL) {
            const json_t *other = field_of(dig(field_of(second, label), "data"), key);
            const char *text = json_string_value(value);
            if (text && other && !same_json(value, other) && !strpbrk(text, " \n"))
                put(variation->pool, variation->secrets,
                    place_of_field(variation->pool, label, key), json_true());
        }
}

static json_t *hide_secrets(const Variation *variation, const json_t *objects)
{
    const json_t *hidden = objects, *object, *value;
    const char *label, *key;
    EACH_FIELD (label, object, objects)
        EACH_FIELD (key, value, dig(object, "data"))
            if (json_string_length(value) >= SHORTEST_SECRET &&
                field_of(variation->secrets, place_of_field(variation->pool, label, key)))
                hidden = replace_text(variation->pool, hidden, json_string_value(value), VARYING);
    return (json_t *)hidden;
}

/* ---- Whatever else differs ---- */

/* What two lines share, up to the word in which they part: "password = " for instance. */
static const char *shared_start(Pool *pool, const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    while (length && !strchr(" =:\"'", a[length - 1]))
        length--;
    const char *start = copy_bytes(pool, a, length);
    return start[strspn(start, " \t\"'")] ? start : NULL;
}

/* The starts of the lines that differ, or NULL if the texts have nothing to hold on to. */
static json_t *varying_lines(Pool *pool, const json_t *first, const json_t *second)
{
    const json_t *lines = lines_of(pool, first), *others = lines_of(pool, second), *line;
    if (json_array_size(lines) < 2 || json_array_size(lines) != json_array_size(others))
        return NULL;
    json_t *starts = new_array(pool);
    EACH_ITEM (line, lines) {
        if (has_text_item(others, json_string_value(line)))
            continue;
        const char *start = shared_start(pool, json_string_value(line),
                                         json_string_value(json_array_get(others, line_index)));
        if (!start)
            return NULL;
        append(pool, starts, new_text(pool, start));
    }
    return starts;
}

static void note_place(Variation *variation, const char *place, const json_t *starts)
{
    json_t *known = field_of(variation->places, place);
    const json_t *start;
    if (!starts || !known)
        put(variation->pool, variation->places, place, starts ? starts : json_true());
    else if (json_is_array(known))
        EACH_ITEM (start, starts)
            append(variation->pool, known, start);
}

static const json_t *counterpart(const json_t *list, const json_t *entry, size_t index)
{
    const json_t *other;
    if (!dig_text(entry, "name"))
        return json_array_get(list, index);
    EACH_ITEM (other, list)
        if (same_text(dig_text(other, "name"), dig_text(entry, "name")))
            return other;
    return NULL;
}

static void learn_places(Variation *variation, const char *place, const json_t *a, const json_t *b)
{
    Pool *pool = variation->pool;
    const char *key;
    const json_t *part;
    if (same_json(a, b))
        return;
    if (json_is_object(a) && json_is_object(b)) {
        EACH_FIELD (key, part, a)
            learn_places(variation, place_of_field(pool, place, key), part, field_of(b, key));
        EACH_FIELD (key, part, b)
            if (!field_of(a, key))
                note_place(variation, place_of_field(pool, place, key), NULL);
    } else if (json_is_array(a) && json_array_size(a) == json_array_size(b)) {
        EACH_ITEM (part, a) {
            const json_t *other = counterpart(b, part, part_index);
            learn_places(variation, other ? place_of_entry(pool, place, part, part_index) : place,
                         part, other);
        }
    } else {
        note_place(variation, place, varying_lines(pool, a, b));
    }
}

void variation_learn(Variation *variation, const json_t *first, const json_t *second)
{
    learn_secrets(variation, first, second);
    first = hide_secrets(variation, first);
    second = hide_secrets(variation, second);
    const char *label;
    const json_t *object;
    EACH_FIELD (label, object, first) {
        if (field_of(second, label))
            learn_places(variation, label, object, field_of(second, label));
        else
            put(variation->pool, variation->kinds, dig_text(object, "kind"), json_true());
    }
}

static json_t *hide_lines(Pool *pool, const json_t *text, const json_t *starts)
{
    Text hidden = {.pool = pool};
    const json_t *lines = lines_of(pool, text), *line, *start;
    EACH_ITEM (line, lines) {
        const char *shown = json_string_value(line);
        EACH_ITEM (start, starts)
            if (starts_with(shown, json_string_value(start)))
                shown = format_text(pool, "%s" VARYING, json_string_value(start));
        text_add_format(&hidden, "%s%s", line_index ? "\n" : "", shown);
    }
    return new_text(pool, text_string(&hidden));
}

/* NULL if the value is to be left out. */
static const json_t *hide_places(const Variation *variation, const char *place, const json_t *value)
{
    Pool *pool = variation->pool;
    const json_t *known = field_of(variation->places, place), *part;
    if (json_is_array(known) && json_is_string(value))
        return hide_lines(pool, value, known);
    if (known)
        return NULL;
    if (!json_is_object(value) && !json_is_array(value))
        return value;
    json_t *copy = json_is_array(value) ? new_array(pool) : new_object(pool);
    const char *key;
    EACH_FIELD (key, part, value)
        put(pool, copy, key, hide_places(variation, place_of_field(pool, place, key), part));
    EACH_ITEM (part, value)
        append(pool, copy,
               hide_places(variation, place_of_entry(pool, place, part, part_index), part));
    return copy;
}

static bool varies_somewhere(const Variation *variation, const char *label)
{
    const char *place;
    const json_t *known;
    EACH_FIELD (place, known, variation->places)
        if (starts_with(place, label) && place[strlen(label)] == ' ')
            return true;
    return false;
}

json_t *variation_hide(const Variation *variation, const json_t *objects)
{
    json_t *hidden = new_object(variation->pool);
    const json_t *without_secrets = hide_secrets(variation, objects), *object;
    const char *label;
    EACH_FIELD (label, object, without_secrets)
        put(variation->pool, hidden, label,
            varies_somewhere(variation, label) ? hide_places(variation, label, object) : object);
    return hidden;
}

static void count_words(Pool *pool, json_t *counts, const json_t *value, int step)
{
    static const char separators[] = " \t\n,;\"[]{}";
    const char *text = json_is_string(value) ? json_string_value(value) : encode_json(pool, value);
    while (*(text += strspn(text, separators))) {
        const char *word = copy_bytes(pool, text, strcspn(text, separators));
        put(pool, counts, word,
            new_integer(pool, json_integer_value(field_of(counts, word)) + step));
        text += strlen(word);
    }
}

bool differs_only_in_order(Pool *pool, const json_t *a, const json_t *b)
{
    if (!a || !b)
        return false;
    json_t *counts = new_object(pool);
    count_words(pool, counts, a, 1);
    count_words(pool, counts, b, -1);
    const char *word;
    const json_t *count;
    EACH_FIELD (word, count, counts)
        if (json_integer_value(count))
            return false;
    return true;
}
