/* Tells from a trial's objects whether an operator that is idle may still have work to do. */
#include "sandbox/internal.h"

#include "recording/objects.h"

/* An object with a generated name has another in each run, so it cannot be looked for. */
bool lacks_objects_of(const json_t *objects, const json_t *expected)
{
    const json_t *object;
    EACH_ITEM (object, expected)
        if (!dig(object, "metadata.generateName") && !is_history_kind(text_at(object, "kind")) &&
            !find_named(objects, identity_of(object)))
            return true;
    return false;
}

/* The messages of conditions are left out, since they may quote values. */
static char *what_status_awaits(const json_t *resource)
{
    const json_t *condition = worst_condition(resource);
    if (condition)
        return xprintf("its condition %s is %s (%s)", text_at(condition, "type"),
                       text_at(condition, "status"), text_at(condition, "reason"));
    return has_outdated_status(resource) ? xstrdup("its status is of an earlier spec") : NULL;
}

static bool has_workload(const json_t *entries)
{
    const json_t *entry;
    EACH_ITEM (entry, entries)
        if (same_text(text_at(entry, "object.apiVersion"), "apps/v1"))
            return true;
    return false;
}

json_t *signs_of_more_work(Journal *journal)
{
    json_t *entries = journal_objects(journal), *signs = json_object(), *entry;
    EACH_ITEM (entry, entries) {
        if (!json_is_true(dig(entry, "isResource")))
            continue;
        char *awaited = what_status_awaits(dig(entry, "object"));
        if (awaited)
            json_object_set_nocheck(signs, awaited, json_true());
        else if (!dig(entry, "object.status") && !has_workload(entries))
            json_object_set(signs, "it has written neither a status nor a workload", json_false());
        free(awaited);
    }
    json_decref(entries);
    return signs;
}
