/*
 * Reports what people have edited by hand. A spec states only part of an object, but managedFields
 * say who wrote every place of it.
 */
#include "compare/edited_places.h"

#include "compare/autoscalers.h"
#include "compare/equality.h"
#include "compare/keys.h"
#include "compare/owners.h"
#include "kinds/managers.h"

static const char *const searched_fields[] = {"spec", "data", "binaryData", NULL};

/* The search through what one person's tool owns. */
typedef struct {
    Comparison *comparison;
    const char *manager;
    json_t
        *reported; /* As keys, the paths of the findings so far, with true, and of their parents. */
} Search;

static void mark_reported(const Search *search, const Place *place)
{
    Pool *pool = search->comparison->pool;
    put(pool, search->reported, place_path(pool, place), json_true());
    for (place = place->parent; place && place->parent; place = place->parent)
        if (!field_of(search->reported, place_path(pool, place)))
            put(pool, search->reported, place_path(pool, place), json_false());
}

static const json_t *mark_at(const Search *search, const Place *place)
{
    return field_of(search->reported, place_path(search->comparison->pool, place));
}

static bool is_also_operators(Comparison *comparison, const Place *place)
{
    return writers_among(comparison, managers_of(comparison, place)) & WRITER_OPERATOR;
}

/* ---- What to say of one place ---- */

/* What the desired object has for a place: its own value, or the unknown one that it lies in. */
static const Value *desired_for(const Place *place)
{
    for (const Place *above = place; above; above = above->parent)
        if (above->desired)
            return above == place || !is_settled(*above->desired) ? above->desired : NULL;
    return NULL;
}

static bool is_stated(const Place *place)
{
    return place->desired && !is_unset(*place->desired);
}

/* The comparison has noted a waived difference already, if it saw one. */
static bool is_accepted(Comparison *comparison, const Place *place, bool was_compared)
{
    const CompareContext *context = comparison->context;
    if (rules_waiver(&context->intended, comparison->identity, place, NULL))
        return true;
    return was_compared ? rules_waiver(&context->rules, comparison->identity, place,
                                       managers_of(comparison, place)) != NULL
                        : note_if_waived(comparison, place);
}

static void drop_unchecked_note(Comparison *comparison, const Place *place)
{
    const char *path = place_path(comparison->pool, place);
    size_t kept = 0;
    EACH_IN (note, comparison->notes)
        if (note->type != NOTE_UNCHECKED || !same_text(note->path, path))
            comparison->notes.items[kept++] = *note;
    comparison->notes.count = kept;
}

static Finding *report(const Search *search, const Place *place, FindingType type,
                       const char *message)
{
    Finding *finding = record_finding(search->comparison, place, type, BASIS_DEFAULT);
    withhold(finding, REMEDY_MANUAL, message);
    drop_unchecked_note(search->comparison, place);
    mark_reported(search, place);
    return finding;
}

/* No field of the resource decides an addition, so it holds back no other part of the patch. */
static void report_addition(const Search *search, const Place *place)
{
    const char *message =
        place->is_item || place->parent->shape->kind == SHAPE_MAP
            ? "it was added by hand; --strict patches it away"
            : "it was set by hand, and it is not known what the operator would have here";
    report(search, place, FINDING_EXTRA, message)->because = new_array(search->comparison->pool);
}

/* A digest beside the wanted tag counts as the same image, yet it alone decides what runs. */
static bool is_pinned(const Place *place)
{
    return place->shape == &image_shape && place->desired->kind == VALUE_TEXT &&
           json_is_string(place->live) && strchr(json_string_value(place->live), '@') &&
           !strchr(place->desired->text, '@');
}

static void report_change(const Search *search, const Place *place, Value desired)
{
    Pool *pool = search->comparison->pool;
    const Value *obstacle = value_obstacle(&desired);
    const char *why = obstacle ? why_unknown(*obstacle)
                      : place->desired && is_pinned(place)
                          ? "only the registry knows whether the digest is that of the wanted tag"
                          : "it may depend on more than was checked";
    report(search, place, FINDING_CHANGED,
           format_text(pool, "it was edited by hand, and its right value is not known: %s", why))
        ->expected = NULL;
}

static void note_edit(const Search *search, const Place *place)
{
    Comparison *comparison = search->comparison;
    add_note(
        comparison, place, NOTE_UNCHECKED,
        format_text(
            comparison->pool,
            "%s set it by hand, and it is not known whether the operator would have another value",
            search->manager));
}

static bool is_empty(const json_t *json)
{
    return (json_is_object(json) && !json_object_size(json)) ||
           (json_is_array(json) && !json_array_size(json));
}

/* A spec that reads a value from the live object finds whatever is there to be right. */
static bool follows_cluster(Pool *pool, Value desired)
{
    const Trace *trace = value_deep_trace(pool, desired);
    return trace && (trace->origins & ORIGIN_CLUSTER) && !(trace->origins & ORIGIN_SET_FIELD);
}

/*
 * Whoever adds an entry also owns the defaults that the server gives it. But a default inside what
 * the operator wrote may have replaced another value.
 */
static bool may_have_replaced_value(Comparison *comparison, const Place *place)
{
    return !place->desired && is_also_operators(comparison, place->parent);
}

static void account_for(const Search *search, const Place *place)
{
    Comparison *comparison = search->comparison;
    const Value *desired = desired_for(place);
    bool takes_any = desired && desired->kind == VALUE_ANY;
    Equality equality = is_stated(place) && !takes_any ? equality_at(comparison, place) : UNSURE;
    if (equality == SAME && is_pinned(place))
        equality = UNSURE;
    if (mark_at(search, place) || is_empty(place->live) || is_also_operators(comparison, place) ||
        (equality == SAME && !follows_cluster(comparison->pool, *place->desired)))
        return;
    bool is_default = !is_stated(place) && is_at_default(comparison, place);
    if ((is_default && !may_have_replaced_value(comparison, place)) ||
        is_accepted(comparison, place, equality != UNSURE))
        return;
    if (takes_any || is_default || equality == SAME)
        note_edit(search, place);
    else if (desired && !is_unset(*desired))
        report_change(search, place, *desired);
    else
        report_addition(search, place);
}

/* ---- Following a manager's fields through the object ---- */

static const Value *desired_entry(Pool *pool, const Place *list, const char *key)
{
    const Value *desired = list->desired;
    const Value *found = NULL;
    for (size_t i = 0; desired && desired->kind == VALUE_LIST && i < desired->count; i++)
        if (same_text(desired_entry_key(pool, list->shape, desired->items[i]), key))
            found = &desired->items[i];
    return found;
}

static void search_place(const Search *search, const Place *place, const json_t *fields);

static void search_entries(const Search *search, const Place *list, const json_t *fields)
{
    Pool *pool = search->comparison->pool;
    const json_t *live;
    EACH_ITEM (live, list->live) {
        const char *key = live_entry_key(pool, list->shape, live);
        Place entry = place_of_item(list, key, live_index, NULL, live);
        const json_t *own = json_object_get(fields, managed_fields_key(pool, &entry));
        entry.desired = own ? desired_entry(pool, list, key) : NULL;
        if (own && json_object_get(own, ".") && !is_stated(&entry) &&
            !is_also_operators(search->comparison, &entry))
            account_for(search, &entry);
        else if (own)
            search_place(search, &entry, own);
    }
}

static void search_members(const Search *search, const Place *map, const json_t *fields)
{
    const char *name;
    const json_t *own;
    EACH_FIELD (name, own, fields) {
        if (!starts_with(name, "f:") ||
            (map->is_item && is_key_field(map->parent->shape, name + 2)))
            continue;
        Place member = place_at_key(map, name + 2);
        search_place(search, &member, own);
    }
}

static void search_place(const Search *search, const Place *place, const json_t *fields)
{
    if (!place->live || place_is_ignored(place) || json_is_true(mark_at(search, place)))
        return;
    if (!json_object_size(fields) ||
        (json_is_array(place->live) && place->shape->kind != SHAPE_KEYED))
        account_for(search, place);
    else if (place->shape->kind == SHAPE_KEYED)
        search_entries(search, place, fields);
    else
        search_members(search, place, fields);
}

static bool is_person(Comparison *comparison, const char *manager)
{
    return is_persons_tool(manager) &&
           writers_among(comparison, pack(comparison->pool, "[s]", manager)) != WRITER_OPERATOR;
}

static Search start_search(Comparison *comparison, const char *manager)
{
    Search search = {comparison, manager, new_object(comparison->pool)};
    for (size_t i = 0; i < comparison->finding_count; i++)
        mark_reported(&search, comparison->findings[i]->place);
    return search;
}

/* A scale to zero leaves the count with no manager, since the request omits a zero. */
static void report_scale_to_zero(Comparison *comparison, const Place *root)
{
    Place spec = place_at_key(root, "spec"), replicas = place_at_key(&spec, "replicas");
    if (is_workload_kind(comparison->identity.kind) &&
        is_scaled_without_manager(comparison, &replicas) && !json_integer_value(replicas.live)) {
        Search search = start_search(comparison, "somebody");
        account_for(&search, &replicas);
    }
}

void report_edited_places(Comparison *comparison)
{
    if (!comparison->context->options->audits)
        return;
    Place root = comparison_root(comparison, &comparison->desired);
    report_scale_to_zero(comparison, &root);
    const json_t *entry;
    EACH_ITEM (entry, dig(comparison->live, "metadata.managedFields")) {
        if (!is_person(comparison, dig_text(entry, "manager")))
            continue;
        Search search = start_search(comparison, dig_text(entry, "manager"));
        for (const char *const *name = searched_fields; *name; name++) {
            Place top = place_at_key(&root, *name);
            const json_t *fields = json_object_get(field_of(entry, "fieldsV1"),
                                                   managed_fields_key(comparison->pool, &top));
            if (json_object_size(fields))
                search_place(&search, &top, fields);
        }
    }
}

size_t count_editors(Comparison *comparison, const Place *place)
{
    size_t count = 0;
    const json_t *managers = managers_of(comparison, place), *manager;
    EACH_ITEM (manager, managers)
        count += is_person(comparison, json_string_value(manager));
    return count;
}

bool is_in_spec_or_data(const Place *place)
{
    while (place->parent && place->parent->parent)
        place = place->parent;
    return is_one_of(place->key, searched_fields);
}

bool is_edited_place(Comparison *comparison, const Place *place)
{
    return comparison->context->options->audits && is_in_spec_or_data(place) &&
           !is_also_operators(comparison, place) && count_editors(comparison, place);
}
