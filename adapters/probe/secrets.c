/* Keeps secrets, or all values, out of what a probe shows and saves. */
#include "probe/internal.h"

#include "sandbox/logs.h"

json_t *without_secrets(const Probe *probe, const json_t *value, const json_t *holders,
                        TextKind kind)
{
    json_t *all = json_pack("[o]", variables_as_map(probe->options->sandbox.environment));
    json_array_extend(all, (json_t *)probe->options->samples);
    json_array_extend(all, dig(probe->baseline, "objects"));
    json_array_extend(all, (json_t *)holders);
    /* A list may be a command line, in which a flag tells that the next word is secret. */
    json_array_append(all, json_is_array(value) ? (json_t *)value : NULL);
    json_t *copy = must(copy_hiding_secrets(value, all, kind));
    json_decref(all);
    return copy;
}

/* All other keys of a report hold names, paths, counts or the words of a fixed set. */
static const char *const VALUE_KEYS[] = {"from",   "to",    "earlier", "value",  "with", "expected",
                                         "actual", "given", "command", "stored", NULL};
static const char *const MESSAGE_KEYS[] = {"reason", "message", "log", "errors", NULL};

/* The keys of a map stay, as they do in a path. */
static json_t *without_values(const json_t *part)
{
    if (!json_is_object(part) && !json_is_array(part))
        return json_string("(hidden)");
    json_t *copy = json_is_object(part) ? json_object() : json_array(), *child;
    const char *key;
    EACH_FIELD (key, child, part)
        json_object_set_new(copy, key, without_values(child));
    EACH_ITEM (child, part)
        json_array_append_new(copy, without_values(child));
    return copy;
}

void hide_in_report(const Probe *probe, json_t *report)
{
    const char *key;
    json_t *part;
    if (probe->options->shows_secrets)
        return;
    EACH_FIELD (key, part, report) {
        bool is_value = is_one_of(key, VALUE_KEYS);
        if (!is_value && !is_one_of(key, MESSAGE_KEYS))
            hide_in_report(probe, part);
        else if (probe->options->hides_values)
            json_object_set_new(report, key, without_values(part));
        else
            json_object_set_new(report, key,
                                without_secrets(probe, part, NULL,
                                                is_value ? TEXTS_ARE_VALUES : TEXTS_ARE_MESSAGES));
    }
    EACH_ITEM (part, report)
        hide_in_report(probe, part);
}
