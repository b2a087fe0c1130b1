/* Counts what a plan changes, restarts and puts at risk, and says so in words. */
#include "report/plan_totals.h"

#include "base/json.h"
#include "support/terminal.h"

/* ---- Counting ---- */

PlanTotals plan_totals_of_object(const ReportObject *object)
{
    PlanTotals totals = {0};
    /* With no spec, restartsPods is what the operator did. With one, old drift may be its cause. */
    bool is_edits_restart = !object->findings.count;
    bool changes_template = false;
    EACH_IN (finding, object->findings) {
        bool is_made = !finding->is_existing && !finding->is_never_made;
        totals.existing += finding->is_existing;
        totals.never_made += !finding->is_existing && finding->is_never_made;
        totals.changes |= is_made;
        totals.losses |= is_made && finding->is_destructive;
        changes_template |= is_made && starts_with(finding->path, "spec.template");
        is_edits_restart |= changes_template || finding->is_made || finding->is_never_made ||
                            (is_made && same_text(finding->path, "spec.paused"));
    }
    EACH_IN (note, object->notes)
        totals.changes |= note->type == NOTE_OPERATOR && !totals.never_made && !totals.existing;
    totals.restarts = (is_edits_restart && object->restarts_pods) ||
                      (changes_template && object->may_restart_pods);
    totals.changes |= totals.restarts;
    totals.may_restart = !totals.restarts && object->may_restart_pods;
    totals.may_change = !totals.changes && (object->may_change.count || totals.may_restart);
    totals.losses |= object->may_lose_data;
    return totals;
}

static void add_totals(PlanTotals *sum, PlanTotals one)
{
    sum->changes += one.changes;
    sum->restarts += one.restarts;
    sum->losses += one.losses;
    sum->may_change += one.may_change;
    sum->may_restart += one.may_restart;
    sum->never_made += one.never_made;
    sum->existing += one.existing;
    sum->effects += one.effects;
    sum->unplanned += one.unplanned;
}

static bool has_effect(const Report *report, EffectType type)
{
    EACH_IN (effect, report->effects)
        if (effect->type == type)
            return true;
    return false;
}

/* An upgrade has no "edited", and concerns every resource. */
static bool is_untouched(const Report *report)
{
    return report->edited && !json_array_size(report->edited);
}

PlanTotals plan_totals_of(const Report *report)
{
    PlanTotals totals = {.effects = report->effects.count};
    EACH_IN (object, report->objects)
        add_totals(&totals, plan_totals_of_object(object));
    totals.may_change += !totals.may_change && !totals.changes && report->may_change.count;
    totals.losses += !totals.losses && has_effect(report, EFFECT_MOVES_TO_EMPTY_CLAIM);
    totals.losses += has_effect(report, EFFECT_DELETES_CLAIM);
    if (was_compared(report) || is_untouched(report) || *report->operator_of)
        return totals;
    if (report->verdict == VERDICT_BLOCKED || report->pauses_operator)
        totals.effects += !totals.effects;
    else
        totals.unplanned = 1;
    return totals;
}

PlanTotals plan_totals(const Results *results)
{
    PlanTotals totals = {0};
    const Result **list = results_list(results);
    for (const Result **each = list; *each; each++) {
        Report *report = result_report(*each);
        add_totals(&totals, plan_totals_of(report));
        specdrift_report_free(report);
    }
    free(list);
    return totals;
}

bool has_any_change(PlanTotals totals)
{
    return totals.changes || totals.may_change || totals.never_made || totals.effects;
}

const char *upgrade_verdict(const Report *report)
{
    for (EffectType type = EFFECT_INVALID; type <= EFFECT_CHANGES_HOST; type++)
        if (has_effect(report, type))
            return effect_words[type];
    PlanTotals totals = plan_totals_of(report);
    return totals.unplanned         ? "unknown"
           : totals.losses          ? "risks-data"
           : totals.restarts        ? "restarts"
           : totals.may_restart     ? "may-restart"
           : totals.changes         ? "changes"
           : totals.may_change      ? "may-change"
           : has_any_change(totals) ? "leaves-drift"
                                    : "unchanged";
}

/* ---- Wording ---- */

const char *verb_of(const ReportFinding *finding)
{
    static const char *const verbs[] = {
        [FINDING_MISSING] = "adds", [FINDING_CHANGED] = "changes", [FINDING_EXTRA] = "removes"};
    return verbs[finding->type];
}

/* Other messages say why a finding has no patch, and a plan makes none. */
const char *why_server_refuses(const ReportFinding *finding)
{
    return finding->is_immutable ? finding->message : "";
}

static const char *action_in_words(Action action, PlanTotals totals)
{
    if (!totals.changes && totals.may_change)
        return "may change";
    if (!totals.changes && !totals.never_made)
        return "does not change";
    if (action == ACTION_CREATE)
        return totals.changes ? "is created"
                              : "should be created, but the operator never does that";
    if (action == ACTION_DELETE)
        return totals.changes ? "is deleted" : "is left over, and the operator never deletes it";
    if (!totals.changes)
        return "should change, but the operator leaves it";
    return action == ACTION_RECREATE ? "must be deleted and made anew" : "changes";
}

char *fate_of_object(const ReportObject *object)
{
    PlanTotals totals = plan_totals_of_object(object);
    return xprintf("%s.%s%s", action_in_words(object->action, totals),
                   totals.restarts      ? " Its pods restart."
                   : totals.may_restart ? " Its pods may restart."
                                        : "",
                   totals.losses ? " Data could be lost." : "");
}

char *fate_of_resource(const Report *report)
{
    const char *reason = report->reason;
    if (*report->replaced_by)
        return xprintf("removed; %s is new, and takes over none of its objects",
                       report->replaced_by);
    if (*report->operator_of)
        return xprintf("the operator of each %s", report->operator_of);
    if (report->is_removed)
        return xstrdup("removed");
    if (*report->upgrade && !plan_totals_of(report).unplanned)
        return xstrdup(report->upgrade);
    if (!was_compared(report))
        return xprintf("%s%s%s%s", is_untouched(report) ? "not edited; " : "",
                       verdict_words[report->verdict], *reason ? ": " : "", reason);
    return xstrdup(has_any_change(plan_totals_of(report)) ? "" : "no change");
}

static void add_count(Buffer *line, size_t count, const char *noun, const char *rest)
{
    if (count)
        buffer_printf(line, "; %zu %s%s %s", count, noun, plural_s(count), rest);
}

char *plan_summary(const Results *results)
{
    PlanTotals totals = plan_totals(results);
    Buffer line = {0};
    buffer_printf(&line, "%zu object%s would change", totals.changes, plural_s(totals.changes));
    if (totals.may_change)
        buffer_printf(&line, " and %zu may", totals.may_change);
    if (totals.changes || totals.may_change || totals.losses) {
        buffer_printf(&line, ": %zu with a restart of pods", totals.restarts);
        if (totals.may_restart)
            buffer_printf(&line, ", %zu with a possible restart", totals.may_restart);
        buffer_printf(&line, ", %zu with a risk to data", totals.losses);
    }
    add_count(&line, totals.effects, "effect", "on the resources themselves");
    add_count(&line, totals.never_made, "change", "the operator never makes");
    add_count(&line, totals.unplanned, "resource", "not compared");
    add_count(&line, totals.existing, "difference", "there already");
    return buffer_take(&line);
}
