/* Counts what a plan changes, restarts and puts at risk, and says so in words. */
#include "report/plan_totals.h"

#include "base/json.h"
#include "support/terminal.h"

/* ---- Counting ---- */

bool is_existing(const json_t *finding)
{
    return json_is_true(json_at(finding, "existing"));
}

bool is_never_made(const json_t *finding)
{
    return json_is_false(json_at(finding, "operatorApplies"));
}

bool is_operators_note(const json_t *note)
{
    return equal(text_at(note, "type"), "operator");
}

PlanTotals plan_totals_of_object(const json_t *object)
{
    PlanTotals totals = {0};
    /* With no spec, restartsPods is what the operator did. With one, old drift may be its cause. */
    bool is_edits_restart = !json_array_size(json_at(object, "findings"));
    bool changes_template = false;
    const json_t *each;
    EACH_ITEM (each, json_at(object, "findings")) {
        bool is_made = !is_existing(each) && !is_never_made(each);
        totals.existing += is_existing(each);
        totals.never_made += !is_existing(each) && is_never_made(each);
        totals.changes |= is_made;
        totals.losses |= is_made && json_at(each, "destructive");
        changes_template |= is_made && has_prefix(text_at(each, "path"), "spec.template");
        is_edits_restart |= changes_template || json_at(each, "operatorApplies") ||
                            (is_made && equal(text_at(each, "path"), "spec.paused"));
    }
    EACH_ITEM (each, json_at(object, "notes"))
        totals.changes |= is_operators_note(each) && !totals.never_made && !totals.existing;
    totals.restarts = (is_edits_restart && json_is_true(json_at(object, "restartsPods"))) ||
                      (changes_template && json_at(object, "mayRestartPods"));
    totals.changes |= totals.restarts;
    totals.may_restart = !totals.restarts && json_at(object, "mayRestartPods");
    totals.may_change = !totals.changes && (json_at(object, "mayChange") || totals.may_restart);
    totals.losses |= json_at(object, "mayLoseData") != NULL;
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

static bool has_effect(const json_t *entry, const char *type)
{
    const json_t *effect;
    EACH_ITEM (effect, json_at(entry, "effects"))
        if (equal(text_at(effect, "type"), type))
            return true;
    return false;
}

static bool was_compared(const json_t *entry)
{
    return equal(text_at(entry, "verdict"), "drifted") ||
           equal(text_at(entry, "verdict"), "in-sync");
}

/* An upgrade has no "edited", and concerns every resource. */
static bool is_untouched(const json_t *entry)
{
    return json_at(entry, "edited") && !json_array_size(json_at(entry, "edited"));
}

PlanTotals plan_totals_of(const json_t *entry)
{
    PlanTotals totals = {.effects = json_array_size(json_at(entry, "effects"))};
    const json_t *object;
    EACH_ITEM (object, json_at(entry, "objects"))
        add_totals(&totals, plan_totals_of_object(object));
    totals.may_change += !totals.may_change && !totals.changes && json_at(entry, "mayChange");
    totals.losses += !totals.losses && has_effect(entry, "moves-to-empty-claim");
    totals.losses += has_effect(entry, "deletes-claim");
    if (!entry || was_compared(entry) || is_untouched(entry) || json_at(entry, "operatorOf"))
        return totals;
    if (equal(text_at(entry, "verdict"), "blocked") || json_at(entry, "pausesOperator"))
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
        json_t *entry = result_entry(*each);
        add_totals(&totals, plan_totals_of(entry));
        json_decref(entry);
    }
    free(list);
    return totals;
}

bool has_any_change(PlanTotals totals)
{
    return totals.changes || totals.may_change || totals.never_made || totals.effects;
}

const char *upgrade_verdict(const json_t *entry)
{
    static const char *const effects[] = {"invalid", "moves-to-empty-claim", "loses-field",
                                          "changes-host"};
    for (size_t i = 0; i < LENGTH_OF(effects); i++)
        if (has_effect(entry, effects[i]))
            return effects[i];
    PlanTotals totals = plan_totals_of(entry);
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

const char *verb_of(const json_t *finding)
{
    const char *type = text_at(finding, "type");
    return equal(type, "missing") ? "adds" : equal(type, "extra") ? "removes" : "changes";
}

/* Most of a finding's messages say why it has no patch, and a plan makes none. */
bool is_about_the_change(const json_t *finding)
{
    const char *message = text_at(finding, "message");
    return strstr(message, "cannot change") || strstr(message, "cannot shrink") ||
           strstr(message, "cannot have");
}

static const char *action_in_words(const char *action, PlanTotals totals)
{
    if (!totals.changes && totals.may_change)
        return "may change";
    if (!totals.changes && !totals.never_made)
        return "does not change";
    if (equal(action, "create"))
        return totals.changes ? "is created"
                              : "should be created, but the operator never does that";
    if (equal(action, "delete"))
        return totals.changes ? "is deleted" : "is left over, and the operator never deletes it";
    if (!totals.changes)
        return "should change, but the operator leaves it";
    return equal(action, "recreate") ? "must be deleted and made anew" : "changes";
}

char *fate_of_object(const json_t *object)
{
    PlanTotals totals = plan_totals_of_object(object);
    return xprintf("%s.%s%s", action_in_words(text_at(object, "action"), totals),
                   totals.restarts      ? " Its pods restart."
                   : totals.may_restart ? " Its pods may restart."
                                        : "",
                   totals.losses ? " Data could be lost." : "");
}

char *fate_of_resource(const json_t *entry)
{
    const char *reason = text_at(entry, "reason");
    if (json_at(entry, "replacedBy"))
        return xprintf("removed; %s is new, and takes over none of its objects",
                       text_at(entry, "replacedBy"));
    if (json_at(entry, "operatorOf"))
        return xprintf("the operator of each %s", text_at(entry, "operatorOf"));
    if (json_at(entry, "removed"))
        return xstrdup("removed");
    if (json_at(entry, "upgrade") && !plan_totals_of(entry).unplanned)
        return xstrdup(text_at(entry, "upgrade"));
    if (!was_compared(entry))
        return xprintf("%s%s%s%s", is_untouched(entry) ? "not edited; " : "",
                       text_at(entry, "verdict"), *reason ? ": " : "", reason);
    return xstrdup(has_any_change(plan_totals_of(entry)) ? "" : "no change");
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
