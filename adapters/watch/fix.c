/* Patches drift during a watch, and backs off when another writer undoes a patch. */
#include "watch/fix.h"

#include "support/terminal.h"

/* These times are in seconds. */
#define RETRY_DELAY 10.0
#define LONGEST_BACKOFF 300.0

static void announce(const Fixer *fixer, const json_t *entry)
{
    if (!fixer->options->announce(entry, fixer->options->context))
        *fixer->stop = true;
}

/* Copy the resource's entry, and point `shown` at the object's entry inside the copy. */
static json_t *copy_entry(const Inspection *now, const json_t *object, json_t **shown)
{
    json_t *entry = json_deep_copy(now->entry);
    *shown = entry_for_object(entry, name_in(object));
    return entry;
}

static void announce_outcome(const Fixer *fixer, const Inspection *now, const json_t *object,
                             const char *outcome, const char *reason)
{
    json_t *shown;
    json_t *entry = copy_entry(now, object, &shown);
    set_outcome(shown, outcome, reason);
    announce(fixer, entry);
    json_decref(entry);
}

/* Another writer undid our patch. Wait longer each time, so that the two don't fight forever. */
static void back_off(const Fixer *fixer, WorkItem *item, const Inspection *now,
                     const json_t *object)
{
    bool is_new_conflict = seconds_now() - item->patched_at > 2 * LONGEST_BACKOFF;
    item->reverts = is_new_conflict ? 1 : item->reverts + (item->reverts < 16);
    double delay = (double)(1 << item->reverts);
    delay = delay > LONGEST_BACKOFF ? LONGEST_BACKOFF : delay;
    item->next_patch_at = seconds_now() + delay;
    const char *writer = last_other_writer(object, object_for_entry(now->input.objects, object));
    char *reason = xprintf("%s changed it back; backing off for %g s", writer, delay);
    json_t *shown;
    json_t *entry = copy_entry(now, object, &shown);
    set_outcome(shown, "reverted", reason);
    json_object_set_new(shown, "revertedBy", json_of_text(writer));
    announce(fixer, entry);
    json_decref(entry);
    free(reason);
}

/*
 * The watch on the resource may lag behind the one on the object. The patch's test operations guard
 * only the object, so first confirm that the resource has not changed.
 */
static Reply send_if_still_wanted(const Fixer *fixer, const Inspection *now, const json_t *object,
                                  Failure *failure)
{
    pthread_mutex_unlock(fixer->lock);
    Reply reply = confirm_resource(fixer->cluster, now->input.resource, failure);
    if (reply == REPLY_OK)
        reply = send_patch(fixer->cluster, object, fixer->options->fix->dry_run, failure);
    pthread_mutex_lock(fixer->lock);
    return reply;
}

/* Send the patch, or withhold it if there is a `reason`, and remember the attempt. */
static void send_and_record(const Fixer *fixer, WorkItem *item, const Inspection *now,
                            const json_t *object, const char *key, const char *reason)
{
    const FixOptions *options = fixer->options->fix;
    Failure failure;
    Reply reply = reason ? REPLY_REFUSED : send_if_still_wanted(fixer, now, object, &failure);
    if (reply == REPLY_STALE || reply == REPLY_NOT_FOUND)
        return; /* A watch event for the change will bring us back here. */
    if (reply == REPLY_OK)
        announce_outcome(fixer, now, object, options->dry_run ? "accepted" : "applied", NULL);
    else
        announce_outcome(fixer, now, object, reason ? "withheld" : "refused",
                         reason ? reason : failure.message);
    if (reply == REPLY_FAILED || reply == REPLY_FORBIDDEN) {
        item->next_patch_at = seconds_now() + RETRY_DELAY;
        return;
    }
    item->patched_at = seconds_now();
    json_object_set_new(item->patched, key,
                        json_pack("{sOsbsb}", "object", object, "withheld", reason != NULL,
                                  "accepted", reply == REPLY_OK));
}

static bool is_same_patch(const json_t *attempt, const json_t *object)
{
    return json_equal(json_at(attempt, "object.patch"), json_at(object, "patch"));
}

/* Returns true if the server has accepted the object's current patch. */
static bool fix_object(const Fixer *fixer, WorkItem *item, const Inspection *now,
                       const json_t *object, const json_t *accepted)
{
    const FixOptions *options = fixer->options->fix;
    char *key = xprintf("%s/%s", text_at(object, "kind"), text_at(object, "name"));
    const json_t *last = json_object_get(item->patched, key);
    const char *reason =
        reason_to_withhold(specdrift_report_json(now->report), object, accepted, options);
    bool may_send_now = json_is_true(json_at(last, "withheld")) && !reason;
    /*
     * An identical patch, test operations included, means that the watch has not yet delivered the
     * result of the last one.
     */
    bool is_tried = is_same_patch(last, object);
    if (!is_tried && json_is_true(json_at(last, "accepted")) && !options->dry_run &&
        shares_finding(json_at(last, "object"), object)) {
        back_off(fixer, item, now, object);
        json_object_del(item->patched, key);
    } else if ((!is_tried || may_send_now) && seconds_now() >= item->next_patch_at) {
        send_and_record(fixer, item, now, object, key, reason);
    }
    if (item->next_patch_at > seconds_now())
        workqueue_schedule(fixer->queue, item, item->next_patch_at);
    last = json_object_get(item->patched, key);
    free(key);
    return json_is_true(json_at(last, "accepted")) && is_same_patch(last, object);
}

void fix_work_item(const Fixer *fixer, WorkItem *item, const Inspection *now)
{
    json_t *ordered = in_patching_order(specdrift_report_json(now->report));
    json_t *accepted = json_array();
    size_t i;
    json_t *object;
    item->patched = item->patched ? item->patched : json_object();
    json_array_foreach (ordered, i, object)
        if (has_patch(object) && !*fixer->stop && fix_object(fixer, item, now, object, accepted))
            json_array_append(accepted, object);
    json_decref(accepted);
    json_decref(ordered);
}
