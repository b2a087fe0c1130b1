/* Finds which field manager is the operator, from what it has written. */
#include "compare/operator.h"

#include "compare/equality.h"
#include "compare/owners.h"

#define OWN_MANAGER "specdrift"

/* Lists the managers of a field, except specdrift, whose fixes do not show who the operator is. */
static json_t *writers_of(Comparison *comparison, const char *outer, const char *inner)
{
    Pool *pool = comparison->pool;
    const json_t *all =
        find_managers(comparison, outer ? pack(pool, "[ss]", outer, inner) : NULL, false);
    json_t *writers = new_array(pool);
    const json_t *writer;
    EACH_ITEM (writer, all)
        if (!same_text(json_string_value(writer), OWN_MANAGER) &&
            !has_text_item(writers, json_string_value(writer)))
            append(pool, writers, writer);
    return writers;
}

/* A Service's selector can be edited, and its manager is then the editor, not the operator. */
static bool has_original_selector(Comparison *comparison)
{
    Place root = comparison_root(comparison, &comparison->desired);
    Place spec = place_at_key(&root, "spec");
    Place selector = place_at_key(&spec, "selector");
    return (place_flags(&selector) & FIELD_IMMUTABLE) ||
           (selector.desired && equality_at(comparison, &selector) != DIFFERENT);
}

static bool has_controller(const json_t *object)
{
    const json_t *references = dig(object, "metadata.ownerReferences");
    const json_t *reference;
    EACH_ITEM (reference, references)
        if (json_is_true(field_of(reference, "controller")))
            return true;
    return false;
}

/* A fix never writes owner references, but an operator that embeds specdrift does. */
static bool has_owners_from_specdrift(Comparison *comparison)
{
    const json_t *keys = pack(comparison->pool, "[ss]", "f:metadata", "f:ownerReferences");
    return has_text_item(find_managers(comparison, keys, true), OWN_MANAGER);
}

/*
 * When nothing names the operator's field manager, it is taken to be whoever wrote the controller
 * reference, else the selector, else any owner reference, else the object's only manager.
 */
static const json_t *infer_operator(Comparison *comparison)
{
    const json_t *of_owners = writers_of(comparison, "f:metadata", "f:ownerReferences");
    const json_t *of_selector = writers_of(comparison, "f:spec", "f:selector");
    bool is_embedded = has_owners_from_specdrift(comparison);
    if (!is_embedded && json_array_size(of_owners) == 1 && has_controller(comparison->live))
        return of_owners;
    if (json_array_size(of_selector) && has_original_selector(comparison))
        return of_selector;
    if (is_embedded)
        return pack(comparison->pool, "[s]", OWN_MANAGER);
    if (json_array_size(of_owners))
        return of_owners;
    const json_t *of_anything = writers_of(comparison, NULL, NULL);
    return json_array_size(of_anything) == 1 ? of_anything : new_array(comparison->pool);
}

/*
 * A Go operator's field manager is the name of its program, so a spec's names may not be the ones
 * in use. If none of them ever wrote to the object, the one who set its owner is the operator.
 */
static const json_t *named_operator(Comparison *comparison)
{
    const json_t *named = comparison->context->managers;
    const char *chosen = comparison->context->options->manager;
    const json_t *writers = writers_of(comparison, NULL, NULL);
    const json_t *writer;
    EACH_ITEM (writer, writers)
        if (has_text_item(named, json_string_value(writer)))
            return named;
    const json_t *of_owners = writers_of(comparison, "f:metadata", "f:ownerReferences");
    bool is_chosen = (chosen && *chosen) || json_array_size(comparison->context->options->managers);
    return json_array_size(of_owners) == 1 && !is_chosen ? of_owners : named;
}

const json_t *operator_managers(Comparison *comparison)
{
    if (!comparison->managers)
        comparison->managers = json_array_size(comparison->context->managers)
                                   ? named_operator(comparison)
                                   : infer_operator(comparison);
    return comparison->managers;
}

bool is_operator(Comparison *comparison, const char *manager)
{
    return same_text(manager, OWN_MANAGER) || has_text_item(operator_managers(comparison), manager);
}

const json_t *entry_that_set_owner(const json_t *object)
{
    const json_t *entry;
    EACH_ITEM (entry, dig(object, "metadata.managedFields"))
        if (dig(entry, "fieldsV1.f:metadata.f:ownerReferences") && dig_text(entry, "manager"))
            return entry;
    return NULL;
}

void learn_operator_from(CompareContext *context, const json_t *live)
{
    if (json_array_size(dig(live, "metadata.ownerReferences")) == 1)
        append(context->pool, context->managers, dig(entry_that_set_owner(live), "manager"));
}

bool is_operator_of(const json_t *resource, const json_t *owned, const char *manager)
{
    const json_t *each;
    EACH_ITEM (each, dig(resource, "metadata.managedFields"))
        if (dig(each, "fieldsV1.f:status") && same_text(dig_text(each, "manager"), manager) &&
            (dig(each, "subresource") || !dig(each, "fieldsV1.f:spec")))
            return true;
    EACH_ITEM (each, owned)
        if (same_text(dig_text(entry_that_set_owner(each), "manager"), manager))
            return true;
    return false;
}
