/* Decides whether the operator skips a resource, refuses it, or ignores some of its fields. */
#include "check/check.h"

static Value test_clause(Derivation *derivation, const Clause *clause, Notes *notes)
{
    Pool *pool = derivation->pool;
    Value holds = derivation_test(derivation, clause->condition);
    if (holds.kind != VALUE_BOOL)
        add_note_to(
            pool, notes, NOTE_UNCHECKED, "",
            format_text(pool, "cannot tell whether %s: %s", clause->text, why_unknown(holds)));
    return holds;
}

static const char *reason_to_skip(Derivation *derivation, Notes *notes)
{
    Clauses skips = derivation->spec->skips;
    for (size_t i = 0; i < skips.count; i++)
        if (is_true(test_clause(derivation, &skips.items[i], notes)))
            return skips.items[i].text;
    return NULL;
}

/*
 * A release that the spec does not know may accept what the known ones refuse. It is blocked for
 * certain only if the cluster shows that, as in the resource's status.
 */
static EarlyVerdict find_refusal(Derivation *derivation, Notes *notes)
{
    Clauses refusals = derivation->spec->refusals;
    EarlyVerdict uncertain = {VERDICT_NONE};
    for (size_t i = 0; i < refusals.count; i++) {
        Value holds = test_clause(derivation, &refusals.items[i], notes);
        if (!is_true(holds))
            continue;
        bool may_accept =
            derivation->spec->trusts_operator &&
            (derivation->fits_no_release || (holds.because && holds.because->guesses_release));
        if (!may_accept || (holds.because && (holds.because->origins & ORIGIN_CLUSTER)))
            return (EarlyVerdict){VERDICT_BLOCKED, refusals.items[i].text};
        uncertain = (EarlyVerdict){VERDICT_UNCHECKED,
                                   format_text(derivation->pool,
                                               "this release is not verified, and in others %s",
                                               refusals.items[i].text)};
    }
    return uncertain;
}

static bool is_set(const json_t *json, Path path, size_t depth)
{
    if (depth == path.count || !json)
        return json && !json_is_null(json) && (!json_is_string(json) || json_string_length(json));
    const json_t *item;
    EACH_ITEM (item, path.steps[depth] ? NULL : json)
        if (is_set(item, path, depth + 1))
            return true;
    return path.steps[depth] && is_set(field_of(json, path.steps[depth]), path, depth + 1);
}

static bool applies(Derivation *derivation, const Clause *field)
{
    return is_set(derivation->resource, field->path, 0) &&
           is_true(derivation_test(derivation, field->condition));
}

Rules intended_places(Derivation *derivation)
{
    Rules places = {0};
    Clauses ignored = derivation->spec->ignored;
    for (size_t i = 0; i < ignored.count; i++) {
        const Clause *field = &ignored.items[i];
        size_t count =
            field->intended_count && applies(derivation, field) ? field->intended_count : 0;
        for (const IntendedPlace *place = field->intended; count > 0; count--, place++)
            waivers_add(
                derivation->pool, &places.waivers,
                (Waiver){.path = place->path,
                         .kind = place->kind,
                         .reason = format_text(
                             derivation->pool,
                             "set by hand where the operator ignores %s, and kept", field->field)});
    }
    return places;
}

void find_unfollowed_fields(Derivation *derivation, CompareContext *context)
{
    Clauses unchecked = derivation->spec->unchecked;
    for (size_t i = 0; i < unchecked.count; i++) {
        const Clause *field = &unchecked.items[i];
        if (applies(derivation, field) || !field->condition)
            *PUSH(context->pool, context->unfollowed_fields, context->unfollowed_count) =
                (UnfollowedField){field->path, applies(derivation, field)};
    }
}

static void note_fields(Derivation *derivation, Clauses fields, Notes *notes, NoteType type,
                        const char *usual_reason)
{
    for (size_t i = 0; i < fields.count; i++) {
        const Clause *clause = &fields.items[i];
        if (applies(derivation, clause))
            add_note_to(derivation->pool, notes, type, clause->field,
                        clause->text ? clause->text : usual_reason);
    }
}

EarlyVerdict find_early_verdict(Derivation *derivation, Notes *notes)
{
    const char *reason;
    if (dig(derivation->resource, "metadata.deletionTimestamp"))
        return (EarlyVerdict){VERDICT_SKIPPED, "it is being deleted"};
    if ((reason = reason_to_skip(derivation, notes)))
        return (EarlyVerdict){VERDICT_SKIPPED, reason};
    EarlyVerdict refusal = find_refusal(derivation, notes);
    if (refusal.verdict)
        return refusal;
    note_fields(derivation, derivation->spec->ignored, notes, NOTE_IGNORED,
                "the operator accepts this field and never acts on it");
    note_fields(derivation, derivation->spec->unchecked, notes, NOTE_UNCHECKED,
                "the spec does not follow all that this field decides");
    return (EarlyVerdict){VERDICT_NONE};
}
