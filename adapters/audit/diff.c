/* Compares desired objects with live ones of the same name, without a spec. */
#include "audit/diff.h"

#include "check/compare.h"
#include "support/terminal.h"

/*
 * Either object may omit its namespace. Returns NULL if there is no match, and also fills in
 * `failure` if there are several.
 */
static const Stored *find_live_object(const Inventory *live, const Stored *desired,
                                      Failure *failure)
{
    const char *namespace =
        *desired->namespace || !live->namespace ? desired->namespace : live->namespace;
    ObjectName name = {desired->api_version, desired->kind, namespace, desired->name};
    const Stored *found = store_find(live->store, name);
    Matches candidates = {0};
    name.namespace = *namespace ? "" : NULL;
    if (!found)
        store_select(live->store, name, &candidates);
    if (candidates.count > 1)
        failed(failure, "%s:%d: it names no namespace, and is live in several; choose one with -n",
               desired->file, desired->position.line);
    found = candidates.count == 1 ? candidates.items[0] : found;
    free(candidates.items);
    return found;
}

static json_t *unchecked_entry(const Stored *desired)
{
    const char *reason = "it is not among the live objects; if they are all that there is, "
                         "use --complete";
    json_t *entry = entry_with_verdict(desired, "unchecked", reason);
    json_array_append_new(
        json_at(entry, "objects"),
        json_pack("{sOsOsOsOsssbs[]s[{ssssss}]}", "apiVersion", json_at(entry, "apiVersion"),
                  "kind", json_at(entry, "kind"), "namespace", json_at(entry, "namespace"), "name",
                  json_at(entry, "name"), "action", "none", "restartsPods", false, "findings",
                  "notes", "type", "unchecked", "path", "", "message", reason));
    return entry;
}

/* The claims that a live StatefulSet may have made. Their names end in its own, and an ordinal. */
static json_t *claims_beside(const Inventory *live, const json_t *object)
{
    json_t *claims = json_array();
    Matches stored = {0};
    if (json_at(object, "spec.volumeClaimTemplates"))
        store_select(
            live->store,
            (ObjectName){"v1", "PersistentVolumeClaim", text_at(object, "metadata.namespace")},
            &stored);
    for (size_t i = 0; i < stored.count; i++)
        if (strstr(stored.items[i]->name, text_at(object, "metadata.name")))
            json_array_append_new(claims, store_parse(stored.items[i], true, &(Failure){""}));
    free(stored.items);
    return claims;
}

static json_t *compare_pair(const Inventory *live, const json_t *desired, const json_t *objects,
                            specdrift_error *error)
{
    specdrift_options options = inventory_options(live, NULL);
    const json_t *object = json_array_get(objects, 0);
    json_t *claims = claims_beside(live, object);
    specdrift_report *report;
    compare_beside(&report, desired, object, claims, &options, error);
    json_t *entry = report ? entry_of_report(live->catalog, report, objects) : NULL;
    json_decref(claims);
    specdrift_report_free(report);
    return entry;
}

/* Returns the report entry for one desired object, or NULL on failure. */
static json_t *diff_one(const Inventory *live, const Stored *wanted, Failure *failure)
{
    const Stored *found = find_live_object(live, wanted, failure);
    if (!found && (*failure->message || !live->complete))
        return *failure->message ? NULL : unchecked_entry(wanted);
    json_t *desired = store_parse(wanted, false, failure);
    json_t *objects = json_array();
    json_t *entry = NULL;
    specdrift_error error;
    if (found)
        json_array_append_new(objects, store_parse(found, true, failure));
    if (!*failure->message && !(entry = compare_pair(live, desired, objects, &error))) {
        const Stored *at_fault = found && is_live_object_error(&error, NULL) ? found : wanted;
        catalog_hide_cause(live->catalog, &error);
        failed_in_file(failure, at_fault->file, at_fault->position, &error);
    }
    json_decref(objects);
    json_decref(desired);
    return entry;
}

/*
 * The key includes the apiVersion because two groups may share a kind's name, as Kubernetes and
 * Knative do with Service.
 */
static void put_compared(Results *results, const json_t *entry, const Stored *desired)
{
    char *shared = entry_key(entry);
    char *key = xprintf("%s\t%s\t%s", shared, desired->api_version, desired->namespace);
    results_put_as(results, key, entry);
    free(key);
    free(shared);
}

/* The report on these objects as one set; NULL if they cannot be compared as one. */
static specdrift_report *compare_together(const Inventory *live, const Stored *const *wanted,
                                          size_t count)
{
    json_t *owner =
        json_pack("{sssss{ss}}", "apiVersion", "v1", "kind", "List", "metadata", "name", "diff");
    json_t *desired = json_array();
    json_t *objects = json_array();
    Failure failure = {""};
    for (size_t i = 0; i < count; i++) {
        const Stored *found = find_live_object(live, wanted[i], &failure);
        json_array_append_new(desired, store_parse(wanted[i], false, &failure));
        if (found)
            json_array_append_new(objects, store_parse(found, true, &failure));
    }
    specdrift_options options = inventory_options(live, NULL);
    specdrift_report *report = NULL;
    if (!*failure.message)
        specdrift_compare_all(&report, owner, desired, objects, &options, NULL);
    json_decref(objects);
    json_decref(desired);
    json_decref(owner);
    return report;
}

static const json_t *item_at(const json_t *list, const json_t *index)
{
    return index ? json_array_get(list, (size_t)json_integer_value(index)) : NULL;
}

static size_t count_unpatched(const json_t *object)
{
    size_t count = 0;
    size_t i;
    const json_t *finding;
    json_array_foreach (json_at(object, "findings"), i, finding)
        count += json_at(finding, "message") != NULL;
    return count;
}

/* `step` is the object's step in the plan of the whole set, whose entries are `objects`. */
static void withhold_if_dependent(const Inventory *live, const Stored *wanted,
                                  const json_t *objects, const json_t *step, Results *results)
{
    const json_t *in_set = item_at(objects, json_at(step, "object"));
    const json_t *awaited = item_at(objects, json_array_get(json_at(step, "waitsFor"), 0));
    if (!awaited && !json_at(step, "withheld") && !count_unpatched(in_set))
        return;
    json_t *entry = diff_one(live, wanted, &(Failure){""});
    const json_t *alone = json_array_get(json_at(entry, "objects"), 0);
    json_t *own_step = json_array_get(json_at(entry, "plan"), 0);
    bool is_dependent =
        awaited || json_at(step, "withheld") || count_unpatched(in_set) > count_unpatched(alone);
    if (is_dependent && own_step && !json_at(own_step, "withheld")) {
        char *reason = awaited
                           ? xprintf("it waits for the %s %s; compare again once that is repaired",
                                     text_at(awaited, "kind"), text_at(awaited, "name"))
                           : xstrdup("it relies on another object, which no patch repairs");
        json_object_set_new(own_step, "withheld", json_of_text(reason));
        put_compared(results, entry, wanted);
        free(reason);
    }
    json_decref(entry);
}

/*
 * Each object has a report of its own, whose plan cannot name another object. So a step that
 * would wait for another object's is withheld.
 */
static void withhold_dependents(const Inventory *live, const Stored *const *wanted, size_t count,
                                Results *results)
{
    specdrift_report *report = compare_together(live, wanted, count);
    const json_t *together = report ? specdrift_report_json(report) : NULL;
    size_t i;
    const json_t *step;
    json_array_foreach (json_at(together, "plan"), i, step) {
        size_t index = (size_t)json_integer_value(json_at(step, "object"));
        if (index < count)
            withhold_if_dependent(live, wanted[index], json_at(together, "objects"), step, results);
    }
    specdrift_report_free(report);
}

/* A desired object that names no namespace is in that of its live one, or else in that of -n. */
static const char *namespace_of(const Inventory *live, const Stored *desired)
{
    if (*desired->namespace)
        return desired->namespace;
    const Stored *found = find_live_object(live, desired, &(Failure){""});
    if (found && *found->namespace)
        return found->namespace;
    return live->namespace ? live->namespace : "";
}

/*
 * Only objects of different kinds in one namespace can wait for one another. One whose namespace is
 * not known may be in any.
 */
static void plan_namespace(const Inventory *live, const Matches *own, const Matches *anywhere,
                           Results *results)
{
    Matches all = {0};
    bool is_mixed = false;
    for (size_t i = 0; i < own->count + (anywhere ? anywhere->count : 0); i++) {
        const Stored *object = i < own->count ? own->items[i] : anywhere->items[i - own->count];
        *APPEND(all.items, all.count) = object;
        is_mixed |= !equal(object->kind, all.items[0]->kind);
    }
    if (is_mixed)
        withhold_dependents(live, all.items, all.count, results);
    free(all.items);
}

static void plan_each_namespace(const Inventory *live, Matches drifted, Results *results)
{
    Table groups = {0};
    for (size_t i = 0; i < drifted.count; i++) {
        const char *namespace = namespace_of(live, drifted.items[i]);
        if (!table_get(&groups, namespace))
            table_set(&groups, namespace, xcalloc(1, sizeof(Matches)));
        Matches *group = table_get(&groups, namespace);
        *APPEND(group->items, group->count) = drifted.items[i];
    }
    void **all = table_values(&groups);
    const Matches *anywhere = table_get(&groups, "");
    for (size_t i = 0; i < groups.count; i++)
        plan_namespace(live, all[i], all[i] == anywhere ? NULL : anywhere, results);
    for (size_t i = 0; i < groups.count; i++) {
        free(((Matches *)all[i])->items);
        free(all[i]);
    }
    free(all);
    table_clear(&groups);
}

void diff_files(const Inventory *live, const Store *desired, Results *results)
{
    Matches all = {0};
    Matches drifted = {0};
    store_select(desired, (ObjectName){0}, &all);
    for (size_t i = 0; i < all.count; i++) {
        Failure failure = {""};
        json_t *entry = diff_one(live, all.items[i], &failure);
        if (!entry) {
            entry = entry_with_verdict(all.items[i], "error", failure.message);
            complain("%s", failure.message);
        }
        if (json_is_true(json_at(entry, "needsUpdating")))
            *APPEND(drifted.items, drifted.count) = all.items[i];
        put_compared(results, entry, all.items[i]);
        json_decref(entry);
    }
    plan_each_namespace(live, drifted, results);
    free(drifted.items);
    require_comparison(results, "no desired object is among the live ones");
    free(all.items);
}
