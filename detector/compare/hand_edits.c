/* Recognises the values that somebody set by hand, and keeps patches away from them on request. */
#include "compare/hand_edits.h"

#include "compare/autoscalers.h"
#include "compare/owners.h"

/* Whether the desired object has nothing here. An empty partial map stands for an absent one. */
static bool is_left_out(const Place *place)
{
    const Value *desired = place->desired;
    return !desired || is_unset(*desired) || ((desired->marks & MARK_PARTIAL) && !desired->count);
}

/* Such an entry is drift on any release, but nobody has said in the resource that it must go. */
static bool is_off_by_default(Pool *pool, const Place *place)
{
    const Trace *trace = NULL;
    for (; place && is_left_out(place); place = place->parent)
        if (place->desired)
            trace = trace_join(pool, trace, value_trace(pool, *place->desired));
    return trace && (trace->switch_origins & ORIGIN_UNSET_FIELD) &&
           !((trace->origins | trace->switch_origins) & ORIGIN_SET_FIELD);
}

bool is_hand_edit(Comparison *comparison, const Finding *finding)
{
    const Place *place = finding->place;
    if (finding->basis == BASIS_REQUESTED && !is_off_by_default(comparison->pool, place))
        return false;
    if (!finding->manager)
        return is_scaled_without_manager(comparison, place);
    return writers_among(comparison, managers_of(comparison, place)) & WRITER_OTHER;
}

void keep_hand_edits(Comparison *comparison)
{
    if (!comparison->context->options->keep_overrides)
        return;
    for (size_t i = 0; i < comparison->finding_count; i++)
        if (is_hand_edit(comparison, comparison->findings[i]))
            withhold(comparison->findings[i], REMEDY_MANUAL,
                     "it was edited by hand, and overrides are kept");
}
