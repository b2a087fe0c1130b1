/* Takes values from the message with which a server, a webhook or an operator refuses a guess. */
#include "probe/refusals.h"

#include "probe/fields.h"

enum { MOST_VALUES = 4, MOST_DIGITS = 15 };

/* The two numbers that are nearest to a limit, on its right side. */
static json_t *numbers_in(Pool *pool, const char *message)
{
    static const struct {
        const char *phrase;
        int first, second;
    } limits[] = {
        {"less than or equal to ", 0, -1},
        {"at most ", 0, -1},
        {"less than ", -1, -2},
        {"greater than or equal to ", 0, 1},
        {"at least ", 0, 1},
        {"greater than ", 1, 2},
        {"between ", 1, 2},
        {"must be ", 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        const char *at = strstr(message, limits[i].phrase);
        const char *digits = at ? at + strlen(limits[i].phrase) : "";
        size_t count = strspn(digits, "0123456789");
        json_int_t limit = 0;
        if (!count || count > MOST_DIGITS)
            continue;
        while (count--)
            limit = limit * 10 + (*digits++ - '0');
        return pack(pool, "[II]", limit + limits[i].first, limit + limits[i].second);
    }
    return NULL;
}

/* The last key of the path in a message such as "spec.ports[0].protocol: Unsupported value". */
static const char *refused_key(Pool *pool, const char *message)
{
    const char *end = strstr(message, ": Unsupported value");
    end = end ? end : strstr(message, ": Invalid value");
    const char *start = end;
    while (start && start > message && is_name_character(start[-1]))
        start--;
    return end ? copy_bytes(pool, start, (size_t)(end - start)) : "";
}

/* Puts the replacement wherever the key has a value of its type. */
static void replace_at_key(Pool *pool, json_t *value, const char *key, const json_t *replacement)
{
    const char *own_key;
    json_t *part;
    EACH_ITEM (part, value)
        replace_at_key(pool, part, key, replacement);
    EACH_FIELD (own_key, part, value)
        if (same_text(own_key, key) && json_typeof(part) == json_typeof(replacement))
            put(pool, value, key, replacement);
        else
            replace_at_key(pool, part, key, replacement);
}

typedef struct {
    const char *message;
    const json_t *refused;
} RefusalCall;

static json_t *refusal_job(Pool *pool, const void *context)
{
    const RefusalCall *call = context;
    const json_t *named = words_listed_in(pool, call->message), *each;
    named = named ? named : numbers_in(pool, call->message);
    json_t *values = new_array(pool);
    EACH_ITEM (each, named) {
        json_t *value =
            deep_copy(pool, json_typeof(each) == json_typeof(call->refused) ? each : call->refused);
        replace_at_key(pool, value, refused_key(pool, call->message), each);
        bool is_new =
            !same_json(value, call->refused) && !same_json(value, json_array_get(values, 0));
        if (is_new && !same_text(json_string_value(each), "") &&
            json_array_size(values) < MOST_VALUES)
            append(pool, values, value);
    }
    return values;
}

json_t *values_from_refusal(const char *message, const json_t *refused)
{
    json_t *values = NULL;
    pool_run_json(&values, refusal_job, &(RefusalCall){message, refused}, NULL);
    return values;
}
