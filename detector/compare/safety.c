/*
 * Keeps edits out of a patch when the patched object would have a fault that the live one lacks.
 * The rules that find faults are in the safety_*.c files.
 */
#include "compare/safety.h"

#include "compare/autoscalers.h"
#include "compare/hand_edits.h"
#include "compare/partial_changes.h"
#include "compare/patch.h"
#include "compare/safety_rules.h"
#include "kinds/rollouts.h"

/* The API server refuses a longer JSON Patch. */
enum { MAX_OPERATIONS = 10000 };

static const struct {
    void (*run)(Review *review);
    bool needs_pod;
} subjects[] = {
    {review_pod, true},       {review_pod_security, true}, {review_storage, false},
    {review_workload, false}, {review_network, false},
};

/* Whether the repair resumes a Deployment, ends OnDelete or lowers a partition. */
static bool lets_rollout_go_on(const Finding *finding)
{
    const Place *place = finding->place;
    const json_t *before = finding->actual;
    const json_t *after = finding->expected;
    if (place_is(place, "spec.paused"))
        return json_is_true(before);
    if (place_is(place, "spec.updateStrategy"))
        return pods_held_back(after) < pods_held_back(before);
    if (place_is(place, "spec.updateStrategy.type"))
        return same_text(json_string_value(before), "OnDelete");
    if (place_is(place, "spec.updateStrategy.rollingUpdate"))
        return json_integer_value(dig(after, "partition")) <
               json_integer_value(dig(before, "partition"));
    return place_is(place, "spec.updateStrategy.rollingUpdate.partition") &&
           json_integer_value(after) < json_integer_value(before);
}

/* Without a status, nothing shows that the pods have the template already. */
bool changes_pods(const Comparison *comparison, const Finding *finding)
{
    const json_t *live = comparison->live;
    return is_workload_kind(comparison->identity.kind) &&
           (place_within(finding->place, &pod_template_shape) ||
            (lets_rollout_go_on(finding) && (!dig(live, "status") || may_run_old_pods(live))));
}

bool renumbers_pods(const Comparison *comparison, const Finding *finding)
{
    const json_t *before = finding->actual;
    const json_t *after = finding->expected;
    if (!same_text(comparison->identity.kind, "StatefulSet"))
        return false;
    if (place_is(finding->place, "spec.ordinals"))
        return json_integer_value(dig(before, "start")) != json_integer_value(dig(after, "start"));
    return place_is(finding->place, "spec.ordinals.start") &&
           json_integer_value(before) != json_integer_value(after);
}

static void protect_selector(const Comparison *comparison, Finding *finding)
{
    const Place *label = finding->place;
    if (label->parent && label->parent->shape == &pod_labels_shape &&
        !selector_accepts(dig(comparison->live, "spec.selector"), label->key,
                          json_string_value(finding->expected)))
        withhold(finding, REMEDY_RECREATE, "the selector, which cannot change, needs this label");
}

static Review find_faults(const Comparison *comparison, const json_t *object)
{
    Review review = review_of(comparison, object);
    for (size_t i = 0; i < COUNT_OF(subjects); i++)
        if (review.pod || !subjects[i].needs_pod)
            subjects[i].run(&review);
    return review;
}

/* A text that is the same for the same fault in the live and in the patched object. */
static const char *fault_key(Pool *pool, const Fault *fault)
{
    Text key = {.pool = pool};
    text_add(&key, fault->message);
    for (const Place **place = fault->places; *place; place++)
        text_add_listed(&key, " ", place_path(pool, *place));
    return text_string(&key);
}

static const json_t *keys_of_live_faults(const Comparison *comparison)
{
    Review live = find_faults(comparison, comparison->live);
    json_t *keys = new_object(live.pool);
    for (size_t i = 0; i < live.fault_count; i++)
        put(live.pool, keys, fault_key(live.pool, &live.faults[i]), json_true());
    return keys;
}

/* Whether one place is the other, or lies within it. An item with no key may be any item. */
static bool overlap(const Place *a, const Place *b)
{
    for (size_t depth = place_depth(a); depth > place_depth(b); depth--)
        a = a->parent;
    for (size_t depth = place_depth(b); depth > place_depth(a); depth--)
        b = b->parent;
    for (; a->parent; a = a->parent, b = b->parent)
        if (a->key && b->key && !same_text(a->key, b->key))
            return false;
    return true;
}

static void withhold_causes(Comparison *comparison, const Fault *fault)
{
    for (size_t i = 0; i < comparison->edit_count; i++) {
        const Edit *edit = &comparison->edits[i];
        for (const Place **place = fault->places; *place; place++)
            if (edit->finding->remedy == REMEDY_PATCH && edit->kind != EDIT_MOVE &&
                overlap(edit->place, *place))
                withhold(edit->finding, fault->remedy, fault->message);
    }
}

static void withhold_every_edit(Comparison *comparison, const char *message)
{
    for (size_t i = 0; i < comparison->finding_count; i++)
        withhold(comparison->findings[i], REMEDY_MANUAL, message);
}

static size_t count_patchable(const Comparison *comparison)
{
    size_t count = 0;
    for (size_t i = 0; i < comparison->finding_count; i++)
        count += comparison->findings[i]->remedy == REMEDY_PATCH;
    return count;
}

static bool shifts_entries_of(const Edit *edit, const Place *list)
{
    bool shifts = edit->place->is_item && (edit->kind == EDIT_REMOVE || !edit->place->live);
    const Place *own = edit->kind == EDIT_MOVE ? edit->place : shifts ? edit->place->parent : NULL;
    return own && place_depth(own) == place_depth(list) && overlap(own, list);
}

/* The indexes of a move hold only if every other edit that shifts the list's entries is made. */
static void withhold_stale_moves(Comparison *comparison)
{
    if (!comparison->edit_count)
        return;
    const Edit *end = comparison->edits + comparison->edit_count;
    for (const Edit *move = comparison->edits; move < end; move++)
        for (const Edit *other = comparison->edits;
             move->kind == EDIT_MOVE && move->finding->remedy == REMEDY_PATCH && other < end;
             other++)
            if (other->finding->remedy != REMEDY_PATCH && shifts_entries_of(other, move->place))
                withhold(move->finding, REMEDY_MANUAL,
                         "its position depends on an entry that cannot be patched");
}

static void withhold_new_faults(Comparison *comparison, const Review *patched)
{
    const json_t *old = patched->fault_count ? keys_of_live_faults(comparison) : NULL;
    size_t patchable = count_patchable(comparison);
    const char *message = NULL;
    for (size_t i = 0; i < patched->fault_count; i++) {
        const Fault *fault = &patched->faults[i];
        if (field_of(old, fault_key(comparison->pool, fault)))
            continue;
        withhold_causes(comparison, fault);
        message = fault->message;
    }
    /* If no edit can be blamed for a fault, none can be trusted. */
    if (message && count_patchable(comparison) == patchable)
        withhold_every_edit(comparison, message);
}

/* Withholds for one cause at most, because the patched object is then out of date. */
static void review_patch(Comparison *comparison)
{
    size_t patchable = count_patchable(comparison);
    withhold_stale_moves(comparison);
    const json_t *patch = patch_build(comparison);
    if (!patch || count_patchable(comparison) < patchable)
        return;
    if (json_array_size(patch) > MAX_OPERATIONS) {
        withhold_every_edit(comparison, "the server takes no patch of over 10,000 operations");
        return;
    }
    const json_t *object = patch_apply(comparison->pool, comparison->live, patch);
    if (!object)
        return;
    Review patched = find_faults(comparison, object);
    keep_one_of_each_container(comparison, &patched);
    if (count_patchable(comparison) == patchable)
        keep_one_of_each_volume(comparison, &patched);
    if (count_patchable(comparison) == patchable)
        withhold_new_faults(comparison, &patched);
}

void withhold_if_rivals(Comparison *comparison, const json_t *owner)
{
    const char *rival = rival_owner(comparison->live, owner);
    if (rival)
        withhold_every_edit(comparison,
                            format_text(comparison->pool, "it belongs to the %s named %s",
                                        dig_text(owner, "kind"), rival));
}

void withhold_unsafe_edits(Comparison *comparison)
{
    leave_replicas_to_autoscaler(comparison);
    keep_hand_edits(comparison);
    for (size_t i = 0; i < comparison->finding_count; i++)
        protect_selector(comparison, comparison->findings[i]);
    /* Leaving one edit out can make another unsafe, so go on until nothing changes. */
    for (size_t before = SIZE_MAX; count_patchable(comparison) < before;) {
        before = count_patchable(comparison);
        withhold_partial_changes(comparison);
        review_patch(comparison);
    }
}
