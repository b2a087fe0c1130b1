/* Compares desired objects with live ones of the same name, without a spec. */
#include "audit/diff.h"

#include "check/for_program.h"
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
    Identity name = {desired->api_version, desired->kind, namespace, desired->name};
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

static Report *unchecked_report(const Stored *desired)
{
    Report *report = report_with_verdict(
        stored_name(desired), VERDICT_UNCHECKED,
        "it is not among the live objects; if they are all that there is, use --complete");
    ReportObject *object = ADD_TO(&report->pool, report->objects);
    object->identity = report->identity;
    add_note_to(&report->pool, &object->notes, NOTE_UNCHECKED, "", report->reason);
    return report;
}

/* The claims that a live StatefulSet may have made. Their names end in its own, and an ordinal. */
static json_t *claims_beside(const Inventory *live, const json_t *object)
{
    json_t *claims = json_array();
    Matches stored = {0};
    if (dig(object, "spec.volumeClaimTemplates"))
        store_select(
            live->store,
            (Identity){"v1", "PersistentVolumeClaim", text_at(object, "metadata.namespace")},
            &stored);
    for (size_t i = 0; i < stored.count; i++)
        if (strstr(stored.items[i]->name, text_at(object, "metadata.name")))
            json_array_append_new(claims, store_parse(stored.items[i], true, &(Failure){""}));
    free(stored.items);
    return claims;
}

static Report *compare_pair(const Inventory *live, const json_t *desired, const json_t *objects,
                            Neighbours neighbours, specdrift_error *error)
{
    specdrift_options options = inventory_options(live, NULL);
    const json_t *object = json_array_get(objects, 0);
    json_t *claims = claims_beside(live, object);
    neighbours.claims = claims;
    Report *report;
    if (compare_beside(&report, desired, object, neighbours, &options, error) == SPECDRIFT_OK)
        complete_report(report, live, objects);
    json_decref(claims);
    return report;
}

/* The report on one desired object, or NULL on failure. It finds the neighbouring claims itself. */
static Report *diff_one(const Inventory *live, const Stored *wanted, Neighbours neighbours,
                        Failure *failure)
{
    const Stored *found = find_live_object(live, wanted, failure);
    if (!found && (*failure->message || !live->complete))
        return *failure->message ? NULL : unchecked_report(wanted);
    json_t *desired = store_parse(wanted, false, failure);
    json_t *objects = json_array();
    Report *report = NULL;
    specdrift_error error;
    if (found)
        json_array_append_new(objects, store_parse(found, true, failure));
    if (!*failure->message &&
        !(report = compare_pair(live, desired, objects, neighbours, &error))) {
        const Stored *at_fault = found && is_live_object_error(&error, NULL) ? found : wanted;
        catalog_hide_cause(live->catalog, &error);
        failed_in_file(failure, at_fault->file, at_fault->position, &error);
    }
    json_decref(objects);
    json_decref(desired);
    return report;
}

/*
 * The key includes the apiVersion because two groups may share a kind's name, as Kubernetes and
 * Knative do with Service.
 */
static void put_compared(Results *results, Report *report, const Stored *desired)
{
    char *shared = report_key(report);
    char *key = xprintf("%s\t%s\t%s", shared, desired->api_version, desired->namespace);
    results_put_as(results, key, report);
    specdrift_report_free(report);
    free(key);
    free(shared);
}

/* The report on these objects as one set; NULL if they cannot be compared as one. */
static Report *compare_together(const Inventory *live, const Stored *const *wanted, size_t count)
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
    Report *report = NULL;
    if (!*failure.message)
        specdrift_compare_all(&report, owner, desired, objects, &options, NULL);
    json_decref(objects);
    json_decref(desired);
    json_decref(owner);
    return report;
}

static size_t count_unpatched(const ReportObject *object)
{
    size_t count = 0;
    EACH_IN (finding, object->findings)
        count += *finding->message != '\0';
    return count;
}

/* Whether the comparison of the whole set leaves more out of an object's patch than its own does.
 */
static bool patches_less_in_set(const Inventory *live, const Stored *wanted,
                                const ReportObject *in_set)
{
    Report *alone =
        count_unpatched(in_set) ? diff_one(live, wanted, (Neighbours){0}, &(Failure){""}) : NULL;
    bool is_less = alone && count_unpatched(in_set) > count_unpatched(alone->objects.items);
    specdrift_report_free(alone);
    return is_less;
}

/* Why another object of the set is in the way of this step, or NULL. The caller frees it. */
static char *obstacle_for(const Inventory *live, const Stored *wanted, const Report *together,
                          const ReportStep *step)
{
    if (step->waits_for.count) {
        Identity awaited = together->objects.items[step->waits_for.items[0]].identity;
        return xprintf("it waits for the %s %s; compare again once that is repaired", awaited.kind,
                       awaited.name);
    }
    return *step->withheld ||
                   patches_less_in_set(live, wanted, &together->objects.items[step->object])
               ? xstrdup("it relies on another object, which no patch repairs")
               : NULL;
}

/* A new array of the live objects whose steps wait for the object at this position. */
static json_t *users_waiting_for(const Inventory *live, const Stored *const *wanted, size_t count,
                                 const Report *together, size_t position)
{
    json_t *users = json_array();
    Failure ignored;
    EACH_IN (step, together->plan)
        EACH_IN (awaited, step->waits_for) {
            bool waits = *awaited == position && step->object < count;
            const Stored *user =
                waits ? find_live_object(live, wanted[step->object], &ignored) : NULL;
            if (user)
                json_array_append_new(users, store_parse(user, false, &ignored));
        }
    return users;
}

/*
 * Each object has a report of its own, whose plan cannot name another object. So one that depends
 * on another, or that another waits for, is compared again with those neighbours.
 */
static void withhold_dependents(const Inventory *live, const Stored *const *wanted, size_t count,
                                Results *results)
{
    Report *together = compare_together(live, wanted, count);
    for (size_t i = 0; together && i < together->plan.count; i++) {
        const ReportStep *step = &together->plan.items[i];
        if (step->object >= count)
            continue;
        char *obstacle = obstacle_for(live, wanted[step->object], together, step);
        json_t *users = users_waiting_for(live, wanted, count, together, step->object);
        Neighbours neighbours = {.obstacle = obstacle, .users = users};
        Report *report = obstacle || json_array_size(users)
                             ? diff_one(live, wanted[step->object], neighbours, &(Failure){""})
                             : NULL;
        if (report)
            put_compared(results, report, wanted[step->object]);
        json_decref(users);
        free(obstacle);
    }
    specdrift_report_free(together);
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
        is_mixed |= !same_text(object->kind, all.items[0]->kind);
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

/* Each object has a report of its own, but one may repeat a secret that another has shown. */
static void mask_across(Results *results, json_t *secrets)
{
    const Result **list = results_list(results);
    for (const Result **result = list; *result; result++) {
        if ((*result)->verdict != VERDICT_DRIFTED)
            continue;
        char *key = xstrdup((*result)->key);
        Report *report = result_report(*result);
        report->secrets = json_incref(secrets);
        report->showing = SHOW_MASKED;
        results_put_as(results, key, report);
        specdrift_report_free(report);
        free(key);
    }
    free(list);
}

void diff_files(const Inventory *live, const Store *desired, Results *results)
{
    Matches all = {0};
    Matches drifted = {0};
    json_t *secrets = json_object();
    store_select(desired, (Identity){0}, &all);
    for (size_t i = 0; i < all.count; i++) {
        Failure failure = {""};
        Report *report = diff_one(live, all.items[i], (Neighbours){0}, &failure);
        if (!report) {
            report = report_with_verdict(stored_name(all.items[i]), VERDICT_ERROR, failure.message);
            complain("%s", failure.message);
        }
        if (report->needs_updating)
            *APPEND(drifted.items, drifted.count) = all.items[i];
        json_object_update(secrets, report->secrets);
        put_compared(results, report, all.items[i]);
    }
    plan_each_namespace(live, drifted, results);
    if (json_object_size(secrets) && !live->catalog->show_secrets)
        mask_across(results, secrets);
    json_decref(secrets);
    free(drifted.items);
    require_comparison(results, "no desired object is among the live ones");
    free(all.items);
}
