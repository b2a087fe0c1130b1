/* Tells an operator that is held up from one that has ignored an edit. */
#include "probe/internal.h"

#include "sandbox/logs.h"

enum { MOST_ERRORS = 5 };

json_t *lasting_errors(const json_t *installation)
{
    json_t *errors = errors_in(text_at(installation, "log")), *lines = json_array(), *line;
    const char *key;
    EACH_FIELD (key, line, errors)
        if (json_array_size(lines) < MOST_ERRORS)
            json_array_append(lines, line);
    json_decref(errors);
    return lines;
}

char *repeated_errors_in(const char *log)
{
    Buffer repeated = {0};
    json_t *counts = json_object();
    for (const char *line = log; *line; line += *line == '\n') {
        char *text = xstrndup(line, strcspn(line, "\n"));
        json_t *error = errors_in(text);
        const char *words = json_object_iter_key(json_object_iter(error));
        json_int_t count = words ? json_integer_value(json_object_get(counts, words)) + 1 : 0;
        if (count)
            json_object_set_new(counts, words, json_integer(count));
        /* It is kept twice, so that it counts as repeated the next time too. */
        if (count == 2)
            buffer_printf(&repeated, "%s\n%s\n", text, text);
        line += strlen(text);
        json_decref(error);
        free(text);
    }
    json_decref(counts);
    return buffer_take(&repeated);
}

char *why_held_up(const json_t *fresh, const json_t *edited)
{
    char *complaint = new_complaint(fresh, edited);
    char *cause = complaint ? xprintf("the operator is held up, unlike in a fresh installation: %s",
                                      complaint)
                            : NULL;
    free(complaint);
    return cause;
}

bool holds_up_the_operator(Probe *probe, const json_t *fields)
{
    const json_t *entry;
    bool holds_up = false;
    pthread_mutex_lock(&probe->lock);
    EACH_ITEM (entry, probe->undecided)
        holds_up |= dig(entry, "undecided.heldUp") && json_equal(dig(entry, "fields"), fields);
    pthread_mutex_unlock(&probe->lock);
    return holds_up;
}

char *lacked_kind(const Probe *probe)
{
    char *kind = NULL;
    const char *key;
    json_t *errors = errors_in(text_at(probe->baseline, "log")), *line;
    EACH_FIELD (key, line, errors)
        kind = kind ? kind : kind_lacked_in(json_string_value(line));
    json_decref(errors);
    return kind;
}

bool is_stuck_early(const Probe *probe)
{
    const json_t *object;
    EACH_ITEM (object, dig(probe->baseline, "objects"))
        if (same_text(text_at(object, "apiVersion"), "apps/v1"))
            return false;
    json_t *errors = lasting_errors(probe->baseline);
    bool complains = json_array_size(errors) || json_array_size(dig(probe->baseline, "refused"));
    json_decref(errors);
    return complains || is_in_state(probe->baseline, TRIAL_WAITING);
}
