/* Copies a report for --hide-values, leaving out all that could quote an object or the server. */
#include "report/hidden_values.h"

/*
 * The keys that hold a name, a path, a flag, a word of a fixed set, or more such keys. Any other is
 * taken to quote an object, so a new key is hidden until it is listed here.
 */
static const char *const shown_keys[] = {"context",
                                         "apiVersion",
                                         "kind",
                                         "namespace",
                                         "name",
                                         "spec",
                                         "verdict",
                                         "needsUpdating",
                                         "objects",
                                         "action",
                                         "restartsPods",
                                         "patchWithheld",
                                         "outcome",
                                         "findings",
                                         "notes",
                                         "type",
                                         "path",
                                         "because",
                                         "destructive",
                                         "health",
                                         "status",
                                         "crd",
                                         "version",
                                         "code",
                                         "plan",
                                         "object",
                                         "waitsFor",
                                         "withheld",
                                         "losesData",
                                         "undoesEdits",
                                         "operatorApplies",
                                         "existing",
                                         "edited",
                                         "mayChange",
                                         "mayRestartPods",
                                         "mayLoseData",
                                         "effects",
                                         "upgrade",
                                         "removed",
                                         "replacedBy",
                                         "pausesOperator",
                                         "operatorOf",
                                         "withoutManagedFields"};

static bool is_shown(const char *key)
{
    for (size_t i = 0; i < LENGTH_OF(shown_keys); i++)
        if (equal(key, shown_keys[i]))
            return true;
    return false;
}

static json_t *without_values(const json_t *part)
{
    if (!json_is_object(part) && !json_is_array(part))
        return json_incref((json_t *)part);
    json_t *copy = json_is_object(part) ? json_object() : json_array();
    const char *key;
    size_t i;
    json_t *child;
    json_object_foreach ((json_t *)part, key, child)
        if (is_shown(key))
            json_object_set_new(copy, key, without_values(child));
        else if (equal(key, "patch"))
            json_object_set_new(copy, "patchWithheld", json_true());
    json_array_foreach (part, i, child)
        json_array_append_new(copy, without_values(child));
    return copy;
}

/* An error also goes to standard error, so it is worded without values where it arises. */
json_t *entry_without_values(const json_t *entry)
{
    json_t *copy = without_values(entry);
    if (equal(text_at(entry, "verdict"), "error"))
        json_object_set(copy, "reason", json_at(entry, "reason"));
    return copy;
}

static void copy_warnings(Results *copy, const Results *results)
{
    size_t i;
    const json_t *warning;
    json_array_foreach (results->warnings, i, warning) {
        json_t *shown = without_values(warning);
        json_object_set(shown, "message", json_at(warning, "code"));
        json_object_set_new(shown, "remedy", json_string("`specdrift doctor` tells more."));
        json_array_append_new(copy->warnings, shown);
    }
}

void write_without_values(FILE *out, Format write, const Results *results, const ReportStyle *style)
{
    Results copy;
    results_init(&copy);
    const Result **list = results_list(results);
    for (const Result **result = list; *result; result++) {
        json_t *entry = result_entry(*result);
        json_t *shown = entry_without_values(entry);
        results_put_as(&copy, (*result)->key, shown);
        json_decref(shown);
        json_decref(entry);
    }
    free(list);
    copy_warnings(&copy, results);
    json_array_extend(copy.errors, results->errors);
    json_array_extend(copy.waiver_warnings, results->waiver_warnings);
    json_array_extend(copy.unaudited, results->unaudited);
    json_array_extend(copy.contexts, results->contexts);
    copy.empty_reason = results->empty_reason ? xstrdup(results->empty_reason) : NULL;
    ReportStyle hiding = *style;
    hiding.hides_values = true;
    write(out, &copy, &hiding);
    results_free(&copy);
}
