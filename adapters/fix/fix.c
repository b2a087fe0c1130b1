/* Plans the patches for an audit's results, sends them, and reads the objects back. */
#include "fix/fix.h"

#include "fix/traffic.h"
#include "support/terminal.h"

enum { MAX_ATTEMPTS = 5 };

static bool has_outcome(const json_t *object_entry, const char *outcome)
{
    return equal(text_at(object_entry, "outcome"), outcome);
}

typedef struct {
    const Clusters *clusters;
    Results *results;
    const FixOptions *options;
    Plan plan;
    bool has_written;
} Fix;

/* Let `update` change the entry of each drifted resource, and store the entry again. */
static void update_drifted(Fix *fix, void (*update)(Fix *, json_t *entry))
{
    const Result **list = results_list(fix->results);
    for (const Result **result = list; *result; result++) {
        if (!(*result)->counts.drifted)
            continue;
        json_t *entry = result_entry(*result);
        update(fix, entry);
        results_put(fix->results, entry);
        json_decref(entry);
    }
    free(list);
}

static void plan_resource(Fix *fix, json_t *entry)
{
    json_t *ordered = in_patching_order(entry);
    json_t *planned = json_array();
    size_t i;
    json_t *object;
    json_array_foreach (ordered, i, object) {
        if (equal(text_at(object, "action"), "none"))
            continue;
        const char *reason = has_patch(object)
                                 ? reason_to_withhold(entry, object, planned, fix->options)
                                 : "no patch can mend this";
        set_outcome(object, reason ? "withheld" : "planned", reason);
        if (reason)
            continue;
        json_array_append(planned, object);
        fix->plan.patches++;
        fix->plan.restarts += json_is_true(json_at(object, "restartsPods"));
    }
    json_decref(planned);
    json_decref(ordered);
}

Plan fix_plan(Results *results, const FixOptions *options)
{
    Fix fix = {.results = results, .options = options};
    update_drifted(&fix, plan_resource);
    return fix.plan;
}

static void cancel_resource(Fix *fix, json_t *entry)
{
    (void)fix;
    size_t i;
    json_t *object;
    json_array_foreach (json_at(entry, "objects"), i, object)
        if (has_outcome(object, "planned"))
            set_outcome(object, "withheld", "the plan was not confirmed");
}

void fix_cancel(Results *results)
{
    update_drifted(&(Fix){.results = results}, cancel_resource);
}

/*
 * Read and check the resource again. `failure` gets the reason not to patch for it, or an empty
 * message if there is none.
 */
static Inspection inspect_afresh(Cluster *cluster, const json_t *entry, Failure *failure)
{
    const Stored *resource = NULL;
    ObjectName name = name_in(entry);
    if (!cluster_refresh(cluster, name, &resource, failure)) {
        cluster_fail(cluster, failure);
        return (Inspection){0};
    }
    Stored gone = {name.api_version, name.kind, name.namespace, name.name};
    Inspection inspection =
        resource ? cluster_inspect(cluster, resource)
                 : (Inspection){.entry = entry_with_verdict(&gone, "skipped",
                                                            "the resource has been deleted")};
    failed(failure, "%s", text_at(inspection.entry, "reason"));
    return inspection;
}

static const json_t *current_entry(const Inspection *now, const json_t *object)
{
    return now->report ? entry_for_object(specdrift_report_json(now->report), name_in(object))
                       : NULL;
}

static json_t *patched_objects(const json_t *entry)
{
    json_t *patched = json_array();
    size_t i;
    json_t *object;
    json_array_foreach (json_at(entry, "objects"), i, object)
        if (has_outcome(object, "applied") || has_outcome(object, "accepted"))
            json_array_append(patched, object);
    return patched;
}

static const char *reason_to_stop(const Fix *fix, const Inspection *now, const json_t *entry,
                                  const json_t *object)
{
    const json_t *current = current_entry(now, object);
    if (!has_patch(current))
        return "it no longer needs this patch";
    if (!fix->options->approved_in_advance && json_is_true(json_at(current, "restartsPods")) &&
        !json_is_true(json_at(object, "restartsPods")))
        return "it has changed, and its patch would now restart pods";
    json_t *patched = patched_objects(entry);
    const char *reason =
        reason_to_withhold(specdrift_report_json(now->report), current, patched, fix->options);
    json_decref(patched);
    return reason;
}

/*
 * Returns false if the object changed or vanished since it was read, so that the patch has to be
 * computed again.
 */
static bool patch_object(Fix *fix, Cluster *cluster, const Inspection *now, json_t *object)
{
    Failure failure;
    Reply reply = send_patch(cluster, current_entry(now, object), fix->options->dry_run, &failure);
    if (reply == REPLY_STALE || reply == REPLY_NOT_FOUND)
        return false;
    if (reply == REPLY_OK)
        set_outcome(object, fix->options->dry_run ? "accepted" : "applied", NULL);
    else
        set_outcome(object, "refused", failure.message);
    if (reply == REPLY_FORBIDDEN || reply == REPLY_FAILED)
        cluster_fail(cluster, &failure);
    fix->has_written |= reply == REPLY_OK && !fix->options->dry_run;
    return true;
}

static size_t count_outcome(const json_t *entry, const char *outcome)
{
    size_t count = 0;
    size_t i;
    const json_t *object;
    json_array_foreach (json_at(entry, "objects"), i, object)
        count += has_outcome(object, outcome);
    return count;
}

static void take_verdict(json_t *entry, const Inspection *now)
{
    static const char *const keys[] = {"verdict", "reason", "needsUpdating", "health"};
    for (size_t i = 0; now->entry && i < LENGTH_OF(keys); i++)
        if (json_object_set(entry, keys[i], json_at(now->entry, keys[i])) != 0)
            json_object_del(entry, keys[i]);
}

/*
 * Try each planned patch once. An object that changed under its patch stays planned for the next
 * round, unless this is the last one.
 */
static void patch_round(Fix *fix, Cluster *cluster, json_t *entry, bool is_last)
{
    Failure failure;
    Inspection now = inspect_afresh(cluster, entry, &failure);
    json_t *ordered = in_patching_order(entry);
    bool has_postponed = false;
    size_t i;
    json_t *object;
    json_array_foreach (ordered, i, object) {
        if (!has_outcome(object, "planned") || (has_postponed && steers_traffic(object)))
            continue;
        const char *reason =
            *failure.message ? failure.message : reason_to_stop(fix, &now, entry, object);
        if (reason)
            set_outcome(object, "withheld", reason);
        else if (!patch_object(fix, cluster, &now, object) && is_last)
            set_outcome(object, "refused", "another writer keeps changing the object");
        has_postponed |= has_outcome(object, "planned");
    }
    if (!count_outcome(entry, "applied"))
        take_verdict(entry, &now);
    json_decref(ordered);
    inspection_free(&now);
}

static void patch_resource(Fix *fix, json_t *entry)
{
    Cluster *cluster = clusters_find(fix->clusters, text_at(entry, "context"));
    for (int attempt = 1; attempt <= MAX_ATTEMPTS && count_outcome(entry, "planned"); attempt++) {
        show_progress("Patching for %s %s", text_at(entry, "kind"), text_at(entry, "name"));
        patch_round(fix, cluster, entry, attempt == MAX_ATTEMPTS);
    }
}

static void read_back(Fix *fix, json_t *entry)
{
    if (!count_outcome(entry, "applied"))
        return;
    Failure failure;
    Inspection now =
        inspect_afresh(clusters_find(fix->clusters, text_at(entry, "context")), entry, &failure);
    size_t i;
    json_t *object;
    json_array_foreach (json_at(entry, "objects"), i, object) {
        const json_t *current = entry_for_object(now.entry, name_in(object));
        if (!has_outcome(object, "applied") || !has_patch(current) ||
            !shares_finding(object, current))
            continue;
        const char *writer =
            last_other_writer(current, object_for_entry(now.input.objects, current));
        failed(&failure, "%s changed it back", writer);
        set_outcome(object, "reverted", failure.message);
        json_object_set_new(object, "revertedBy", json_of_text(writer));
    }
    take_verdict(entry, &now);
    inspection_free(&now);
}

void fix_apply(const Clusters *clusters, Results *results, const FixOptions *options)
{
    Fix fix = {clusters, results, options};
    update_drifted(&fix, patch_resource);
    if (fix.has_written) {
        wait_to_settle(options->settle);
        update_drifted(&fix, read_back);
    }
    show_progress("%s", "");
}
