/*
 * Decides which differences count, unless a spec turns trustOperator off. A spec restates some
 * releases of an operator, and patching another release to look like those can break a healthy
 * installation.
 */
#include "compare/trust.h"

#include "compare/basis.h"
#include "compare/owners.h"

static bool dismiss(Comparison *comparison, const Place *place, NoteType type, const char *why)
{
    add_note(comparison, place, type, why);
    return false;
}

static bool leave_unchecked(Comparison *comparison, const Place *place, const char *why)
{
    note_unchecked(comparison, place, deciding_fields(comparison, place), why);
    return false;
}

static unsigned writers_at(Comparison *comparison, const Place *place, const json_t *managers)
{
    /* A left-over object is reported only if it is the operator's. */
    if (!place->parent)
        return comparison->live ? WRITER_OPERATOR : 0;
    if (place->live && !json_array_size(dig(comparison->live, "metadata.managedFields")))
        return WRITER_UNKNOWN;
    return writers_among(comparison, managers);
}

/* A missing workload is drift in any release, and --strict asks for every extra entry. */
static bool always_counts(const Comparison *comparison, const Place *place)
{
    if (!place->parent)
        return !comparison->live && is_workload_kind(comparison->identity.kind);
    return !place->desired && comparison->context->options->strict;
}

static bool counts_on_this_release(Comparison *comparison, const Place *place)
{
    return comparison->context->trust != TRUST_UNVERIFIED ||
           leave_unchecked(
               comparison, place,
               "it differs from the spec, but the resource does not ask for it, and this "
               "release of the operator is not verified");
}

bool counts_as_drift(Comparison *comparison, const Place *place, Basis basis,
                     const json_t *managers)
{
    CompareContext *context = comparison->context;
    unsigned writers = writers_at(comparison, place, managers);
    const Waiver *intended = rules_waiver(&context->intended, comparison->identity, place, NULL);
    if (intended && (writers & (WRITER_OTHER | WRITER_UNKNOWN)))
        return dismiss(comparison, place, NOTE_FOREIGN, intended->reason);
    if (context->trust == TRUST_SPEC || always_counts(comparison, place))
        return true;
    if (rests_on_guessed_release(comparison, place))
        return leave_unchecked(
            comparison, place,
            "releases of the operator differ here, and it is not known which one runs");
    if (basis == BASIS_REQUESTED)
        return true;
    bool may_be_operators =
        (writers & WRITER_UNKNOWN) && !(writers & WRITER_OTHER) && !context->options->strict;
    if (basis != BASIS_CONSTANT || (writers != WRITER_OPERATOR && !may_be_operators))
        return counts_on_this_release(comparison, place);
    context->constants_differ = true;
    if (may_be_operators)
        return leave_unchecked(
            comparison, place,
            "it differs from the spec, and only managedFields can tell whether the "
            "operator wrote it; export it with --show-managed-fields, or use --strict");
    return dismiss(comparison, place, NOTE_TRUSTED,
                   "it differs from the spec, but the operator itself wrote it");
}

void protect_operators_flags(Comparison *comparison, Finding *finding)
{
    const CompareContext *context = comparison->context;
    if (finding && context->trust != TRUST_SPEC && !context->options->strict &&
        writer_of(comparison, finding->place) == WRITER_OPERATOR &&
        has_flag_unknown_to_spec(comparison, finding->place))
        withhold(finding, REMEDY_MANUAL,
                 "replacing the list would drop a flag that the operator wrote and the spec does "
                 "not know; use --strict to replace it anyway");
}
