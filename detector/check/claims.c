/*
 * Compares a StatefulSet's claims with its templates. A template applies only when a claim is made,
 * so a StatefulSet that was recreated for a larger size still runs on the old claims.
 */
#include "check/claims.h"

#include "compare/comparators.h"
#include "compare/equality.h"
#include "compare/safety.h"
#include "kinds/data.h"

static int64_t integer_or(const json_t *json, int64_t fallback)
{
    return json_is_integer(json) ? json_integer_value(json) : fallback;
}

static bool is_in_use(const json_t *stateful_set, long ordinal)
{
    int64_t start = integer_or(dig(stateful_set, "spec.ordinals.start"), 0);
    return ordinal >= 0 && start >= 0 && ordinal >= start &&
           ordinal - start < integer_or(dig(stateful_set, "spec.replicas"), 1);
}

static bool is_reported(const ReportBuilder *builder, const json_t *claim)
{
    for (size_t i = 0; i < builder->count; i++)
        if (builder->comparisons[i]->live == claim)
            return true;
    return false;
}

/* People grow a claim by hand, since its template cannot change. So a larger one is no drift. */
static void compare_claim(ReportBuilder *builder, Value template, const json_t *claim)
{
    Comparison *comparison = comparison_new(&builder->context, identity_of(claim), claim);
    Pool *pool = comparison->pool;
    comparison->desired = template;
    Place root = comparison_root(comparison, &comparison->desired);
    Place spec = place_at_key(&root, "spec");
    Place storage_class = place_at_key(&spec, "storageClassName");
    Place resources = place_at_key(&spec, "resources");
    Place requests = place_at_key(&resources, "requests");
    Place size = place_at_key(&requests, "storage");
    if (storage_class.desired && is_settled(*storage_class.desired) &&
        !is_unset(*storage_class.desired))
        compare_place(comparison, &storage_class);
    if (size.desired &&
        is_less_quantity(pool, value_from_json(pool, size.live, NULL), *size.desired))
        compare_place(comparison, &size);
    if (comparison->finding_count)
        withhold_unsafe_edits(comparison);
    if (comparison->finding_count || comparison->notes.count)
        report_add_compared(builder, comparison);
}

static void add_claims_of(ReportBuilder *builder, const Comparison *stateful_set, Value template)
{
    Pool *pool = stateful_set->pool;
    Value name = value_select(pool, value_select(pool, template, "metadata"), "name");
    const json_t *claim;
    EACH_ITEM (claim, name.kind == VALUE_TEXT ? builder->context.live_objects : NULL)
        if (is_in_use(stateful_set->live,
                      ordinal_of_claim(claim, stateful_set->identity, name.text)) &&
            !dig(claim, "metadata.deletionTimestamp") && !is_reported(builder, claim))
            compare_claim(builder, template, claim);
}

void report_add_claims(ReportBuilder *builder)
{
    Pool *pool = builder->context.pool;
    for (size_t i = 0, count = builder->count; i < count; i++) {
        const Comparison *comparison = builder->comparisons[i];
        if (!comparison->live || !same_text(comparison->identity.kind, "StatefulSet"))
            continue;
        Value spec = value_select(pool, comparison->desired, "spec");
        Value templates = value_select(pool, spec, "volumeClaimTemplates");
        for (size_t j = 0;
             templates.kind == VALUE_LIST && !is_unset(templates) && j < templates.count; j++)
            add_claims_of(builder, comparison, templates.items[j]);
    }
}

bool is_claim_of_stateful_set(const ReportBuilder *builder, const json_t *object)
{
    const json_t *template;
    if (!same_text(dig_text(object, "kind"), "PersistentVolumeClaim"))
        return false;
    for (size_t i = 0; i < builder->count; i++) {
        const Comparison *comparison = builder->comparisons[i];
        const json_t *live = comparison->desired.kind == VALUE_MAP ? comparison->live : NULL;
        EACH_ITEM (template, dig(live, "spec.volumeClaimTemplates"))
            if (ordinal_of_claim(object, comparison->identity,
                                 text_at(template, "metadata.name")) >= 0)
                return true;
    }
    return false;
}
