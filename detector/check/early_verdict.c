/* Decides whether the operator skips a resource, refuses it, or ignores some of its fields. */
#include "check/check.h"

static const char *first_true_clause(Derivation *derivation, Clauses clauses, json_t *notes)
{
    Pool *pool = derivation->pool;
    for (size_t i = 0; i < clauses.count; i++) {
        Value holds = derivation_test(derivation, clauses.items[i].condition);
        if (is_true(holds))
            return clauses.items[i].text;
        if (holds.kind != VALUE_BOOL)
            append(pool, notes,
                   new_note(pool, "unchecked", "",
                            format_text(pool, "cannot tell whether %s: %s", clauses.items[i].text,
                                        value_doubt(holds))));
    }
    return NULL;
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

static void note_fields(Derivation *derivation, Clauses fields, json_t *notes, const char *type,
                        const char *usual_reason)
{
    for (size_t i = 0; i < fields.count; i++) {
        const Clause *clause = &fields.items[i];
        if (is_set(derivation->resource, clause->path, 0) &&
            is_true(derivation_test(derivation, clause->condition)))
            append(derivation->pool, notes,
                   new_note(derivation->pool, type, clause->field,
                            clause->text ? clause->text : usual_reason));
    }
}

EarlyVerdict find_early_verdict(Derivation *derivation, json_t *notes)
{
    const char *reason;
    if (dig(derivation->resource, "metadata.deletionTimestamp"))
        return (EarlyVerdict){"skipped", "it is being deleted"};
    if ((reason = first_true_clause(derivation, derivation->spec->skips, notes)))
        return (EarlyVerdict){"skipped", reason};
    if ((reason = first_true_clause(derivation, derivation->spec->refusals, notes)))
        return (EarlyVerdict){"blocked", reason};
    note_fields(derivation, derivation->spec->ignored, notes, "ignored",
                "the operator accepts this field and never acts on it");
    note_fields(derivation, derivation->spec->unchecked, notes, "unchecked",
                "the spec does not follow all that this field decides");
    return (EarlyVerdict){NULL, NULL};
}
