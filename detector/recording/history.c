/* Recognises what records an installation's past, and so differs after a correct update too. */
#include "recording/recording.h"
#include "secrets/span.h"

/* A shorter text of the resource could be part of a hash or a time by chance. */
enum { SHORTEST_QUOTED = 5, DIGITS_OF_SECONDS = 10 };

/* The domain before a slash only says whose key it is. Helm's "checksum/config" has none. */
bool is_history_name(const char *name)
{
    static const char *const words[] = {
        "hash",         "checksum",         "digest",   "sha",        "restart",
        "restarts",     "restarted",        "revision", "generation", "timestamp",
        "last applied", "resource version", NULL};
    const char *slash = strchr(name, '/'), *dot = strchr(name, '.');
    return name_has_word(slash && dot && dot < slash ? slash : name, words);
}

/* In the layout, 0 stands for any digit. */
static const char *find_layout(const char *text, const char *layout)
{
    for (; *text; text++) {
        size_t i = 0;
        while (layout[i] && (layout[i] == '0' ? is_digit(text[i]) : layout[i] == text[i]))
            i++;
        if (!layout[i])
            return text;
    }
    return NULL;
}

const char *find_date(const char *text)
{
    return find_layout(text, "2000-00-00");
}

bool holds_time(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    /* Milliseconds and finer parts add three digits each. */
    bool is_seconds = digits >= DIGITS_OF_SECONDS && (digits - DIGITS_OF_SECONDS) % 3 == 0 &&
                      is_among(*text, "12") && (!text[digits] || text[digits] == '.');
    return is_seconds || find_date(text) || find_layout(text, "00:00:00");
}

json_t *users_parts(Pool *pool, const json_t *resource)
{
    return pack(pool, "[O?O?O?]", dig(resource, "spec"), dig(resource, "metadata.labels"),
                dig(resource, "metadata.annotations"));
}

/* A short value, such as 1, counts only if the resource's own field is named like history too. */
bool comes_from_resource(Pool *pool, const json_t *parts, const char *name, const char *value,
                         const char *other)
{
    const char *key, *text = json_string_value(parts);
    const json_t *part;
    EACH_FIELD (key, part, parts)
        if (same_text(key, name) ||
            (is_history_name(key) && same_text(text_of_json(pool, part), value)) ||
            comes_from_resource(pool, part, name, value, other))
            return true;
    EACH_ITEM (part, parts)
        if (same_text(dig_text(part, "name"), name) ||
            comes_from_resource(pool, part, name, value, other))
            return true;
    return text && strlen(text) >= SHORTEST_QUOTED && strstr(value, text) && !strstr(other, text);
}
