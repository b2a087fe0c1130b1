/* Visits the drifted resources of a finished audit, reads them again, and updates their reports. */
#include "fix/drifted.h"

void update_drifted(Results *results, void (*update)(Report *stored, void *context), void *context)
{
    const Result **list = results_list(results);
    for (const Result **result = list; *result; result++) {
        if ((*result)->verdict != VERDICT_DRIFTED)
            continue;
        Report *stored = result_report(*result);
        update(stored, context);
        results_put(results, stored);
        specdrift_report_free(stored);
    }
    free(list);
}

Inspection inspect_afresh(Cluster *cluster, const Report *stored)
{
    const Stored *resource = NULL;
    Failure failure;
    if (!cluster_refresh(cluster, stored->identity, &resource, &failure)) {
        cluster_fail(cluster, &failure);
        return inspection_of(report_with_verdict(stored->identity, VERDICT_NONE, failure.message));
    }
    return resource ? cluster_inspect(cluster, resource)
                    : inspection_of(report_with_verdict(stored->identity, VERDICT_SKIPPED,
                                                        "the resource has been deleted"));
}

/* The later report, masked as the stored one is, and in that one's memory. */
static Report masked_for(Report *stored, const Inspection *later)
{
    Report masked = {0};
    json_t *json = json_of_report(later->shown, later->shown->showing);
    report_read(&stored->pool, &masked, json);
    json_decref(json);
    return masked;
}

static bool has_admitted_note(const ReportObject *object, const char *path)
{
    EACH_IN (note, object->notes)
        if (note->type == NOTE_ADMITTED && (!path || same_text(note->path, path)))
            return true;
    return false;
}

/* An object that has come since the audit is not in the stored report, and gets no step there. */
static void take_plan(Report *stored, const Report *later)
{
    stored->plan = (ReportSteps){0};
    EACH_IN (step, later->plan) {
        const ReportObject *object =
                               report_object(stored, later->objects.items[step->object].identity),
                           *awaited;
        ReportStep moved = *step;
        moved.waits_for = (Positions){0};
        EACH_IN (position, step->waits_for)
            if ((awaited = report_object(stored, later->objects.items[*position].identity)))
                *ADD_TO(&stored->pool, moved.waits_for) = (size_t)(awaited - stored->objects.items);
        if (object) {
            moved.object = (size_t)(object - stored->objects.items);
            *ADD_TO(&stored->pool, stored->plan) = moved;
        }
    }
}

void take_admitted(Report *stored, const Inspection *later)
{
    if (!later->admitted)
        return;
    Report masked = masked_for(stored, later);
    EACH_IN (object, masked.objects) {
        ReportObject *own = report_object(stored, object->identity);
        if (!own || own->outcome == OUTCOME_APPLIED || !has_admitted_note(object, NULL))
            continue;
        object->outcome = has_patch(object) ? own->outcome : OUTCOME_NONE;
        object->outcome_reason = has_patch(object) ? own->outcome_reason : "";
        *own = *object;
    }
    take_plan(stored, &masked);
}

void take_verdict(Report *stored, const Inspection *later)
{
    if (!later->shown->verdict)
        return;
    Report masked = masked_for(stored, later);
    EACH_IN (object, masked.objects) {
        ReportObject *own = report_object(stored, object->identity);
        EACH_IN (note, object->notes)
            if (own && note->type == NOTE_ADMITTED && !has_admitted_note(own, note->path))
                *ADD_TO(&stored->pool, own->notes) = *note;
    }
    stored->verdict = masked.verdict;
    stored->reason = masked.reason;
    stored->needs_updating = masked.needs_updating;
    stored->health = masked.health;
}
