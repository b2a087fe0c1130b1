/* What has happened in one trial: the objects as last written, and the operator's requests. */
#include "sandbox/journal.h"

#include "base/json.h"
#include "base/times.h"
#include "sandbox/rollouts.h"
#include "support/table.h"

enum {
    LOOP_CHANGES = 20,          /* So many changes to one object in one wait are a loop. */
    MAX_STATUSES = 60,          /* A status that changes more often than this holds a counter. */
    EVENT_SECONDS = 10,         /* An event that takes longer than this will not come. */
    SELECTED_EVENT_SECONDS = 1, /* The same for a watch whose selector may rule it out. */
    LONGEST_POLL_SECONDS = 60,
    RECENT_REQUESTS = 2,
};

typedef struct {
    char *path;
    char *resource;
    json_t *object; /* NULL once it is deleted. */
    json_t *rollout;
    long long version;
    unsigned origin; /* An ObjectOrigin, or 0. */
    size_t changes;
    size_t rewrites;
    bool was_rewritten;       /* Even before the last wake-up. */
    size_t dropped_revisions; /* By writes that left the spec as it was. */
    Writer last_writer;
} ObjectRecord;

/* The operator's watches on one resource. */
typedef struct {
    int count;
    int count_of_all; /* Those with no selector, which are sure to hear of each write. */
    double last_event;
    double last_write;
    double last_read;
    double last_edit; /* Of a spec, by the caller. */
} Watches;

struct Journal {
    pthread_mutex_t lock;
    pthread_mutex_t lock_of_dependents;
    json_t *custom_resources; /* These four are sets: only their keys matter. */
    json_t *requested_resources;
    json_t *deleted_uids;
    json_t *statuses; /* Those written during this wait, without their times. */
    json_t *refusals;
    json_t *reads;
    json_t *met_demands; /* As for rollout_after(). */
    json_t *denials;
    json_t *lacked_kind; /* As in TrialOutcome. */
    WriteLog *write_log;
    char *lack;
    size_t requests_at_lack;
    bool is_waking;
    Table records;
    Table watches;
    size_t open_requests;
    long long births_and_deaths;
    Activity activity;
};

Journal *journal_new(const json_t *crds)
{
    Journal *journal = xcalloc(1, sizeof *journal);
    *journal = (Journal){.custom_resources = json_object(),
                         .requested_resources = json_object(),
                         .deleted_uids = json_object(),
                         .statuses = json_object(),
                         .refusals = json_object(),
                         .reads = json_object(),
                         .denials = json_object(),
                         .write_log = write_log_new()};
    pthread_mutex_init(&journal->lock, NULL);
    pthread_mutex_init(&journal->lock_of_dependents, NULL);
    const json_t *crd;
    EACH_ITEM (crd, crds)
        json_object_set_new(journal->custom_resources, text_at(crd, "metadata.name"), json_true());
    return journal;
}

static void free_watches(Journal *journal)
{
    void **all = table_values(&journal->watches);
    for (size_t i = 0; i < journal->watches.count; i++)
        free(all[i]);
    free(all);
    table_clear(&journal->watches);
}

void journal_free(Journal *journal)
{
    ObjectRecord **records = (ObjectRecord **)table_values(&journal->records);
    for (size_t i = 0; i < journal->records.count; i++) {
        free(records[i]->path);
        free(records[i]->resource);
        json_decref(records[i]->object);
        json_decref(records[i]->rollout);
        free(records[i]);
    }
    free(records);
    table_clear(&journal->records);
    free_watches(journal);
    json_decref(journal->custom_resources);
    json_decref(journal->requested_resources);
    json_decref(journal->deleted_uids);
    json_decref(journal->statuses);
    json_decref(journal->refusals);
    json_decref(journal->reads);
    json_decref(journal->met_demands);
    json_decref(journal->denials);
    json_decref(journal->lacked_kind);
    write_log_free(journal->write_log);
    free(journal->lack);
    pthread_mutex_destroy(&journal->lock);
    pthread_mutex_destroy(&journal->lock_of_dependents);
    free(journal);
}

pthread_mutex_t *journal_lock_of_dependents(Journal *journal)
{
    return &journal->lock_of_dependents;
}

WriteLog *journal_write_log(Journal *journal)
{
    return journal->write_log;
}

void journal_limit_nodes(Journal *journal, json_t *met_demands)
{
    pthread_mutex_lock(&journal->lock);
    json_decref(journal->met_demands);
    journal->met_demands = met_demands;
    pthread_mutex_unlock(&journal->lock);
}

/* ---- Requests of the operator ---- */

static Watches *watches_on(Journal *journal, const char *resource)
{
    Watches *watches = table_get(&journal->watches, resource);
    if (!watches)
        table_set(&journal->watches, resource, watches = xcalloc(1, sizeof *watches));
    return watches;
}

void journal_begin_request(Journal *journal, const Route *route)
{
    pthread_mutex_lock(&journal->lock);
    journal->open_requests++;
    journal->activity.requests++;
    json_object_set_new(journal->requested_resources, route->resource, json_true());
    if (json_object_get(journal->custom_resources, route->resource))
        journal->activity.has_started = true;
    pthread_mutex_unlock(&journal->lock);
}

void journal_end_request(Journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    journal->open_requests--;
    pthread_mutex_unlock(&journal->lock);
}

void journal_count_watch(Journal *journal, const Route *route, int change)
{
    pthread_mutex_lock(&journal->lock);
    Watches *watches = watches_on(journal, route->resource);
    watches->count += change;
    watches->count_of_all += route->has_selector ? 0 : change;
    watches->last_event = seconds_now();
    pthread_mutex_unlock(&journal->lock);
}

void journal_note_event(Journal *journal, const Route *route)
{
    journal_count_watch(journal, route, 0);
}

void journal_forget_operator(Journal *journal)
{
    write_log_note_restart(journal->write_log);
    pthread_mutex_lock(&journal->lock);
    free_watches(journal);
    journal->activity.has_started = false;
    pthread_mutex_unlock(&journal->lock);
}

void journal_reset(Journal *journal)
{
    write_log_arm(journal->write_log, INTERRUPTION_KILL, NULL);
    journal_limit_nodes(journal, NULL);
    pthread_mutex_lock(&journal->lock);
    json_object_clear(journal->denials);
    pthread_mutex_unlock(&journal->lock);
}

/* ---- Telling one write from another ---- */

static json_t *without_times(const json_t *value)
{
    int64_t seconds;
    if (json_is_string(value) && parse_time(json_string_value(value), &seconds))
        return json_null();
    json_t *copy = value ? json_copy((json_t *)value) : json_null();
    const char *key;
    size_t i;
    json_t *part;
    json_object_foreach ((json_t *)value, key, part)
        json_object_set_new(copy, key, without_times(part));
    json_array_foreach (value, i, part)
        json_array_set_new(copy, i, without_times(part));
    return copy;
}

/* The object without its status, and without the metadata that any write moves. */
static json_t *content_of(json_t *object)
{
    json_t *content = json_copy(object);
    json_t *metadata = json_copy(dig(object, "metadata"));
    json_object_del(metadata, "managedFields");
    json_object_del(metadata, "resourceVersion");
    json_object_del(metadata, "generation");
    json_object_set_new(content, "metadata", without_times(metadata));
    json_object_del(content, "status");
    json_decref(metadata);
    return content;
}

static bool has_same_content(json_t *a, json_t *b)
{
    json_t *first = content_of(a), *second = content_of(b);
    bool is_same = json_equal(first, second);
    json_decref(first);
    json_decref(second);
    return is_same;
}

/* A new status is progress. One that only moves a time, or comes round again, is not. */
static bool is_new_status(Journal *journal, const json_t *object)
{
    json_t *status = without_times(dig(object, "status"));
    char *text = must(json_dumps(status, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY));
    bool is_new = json_object_size(journal->statuses) < MAX_STATUSES &&
                  !json_object_get(journal->statuses, text);
    if (is_new)
        json_object_set_new(journal->statuses, text, json_true());
    free(text);
    json_decref(status);
    return is_new;
}

/* ---- Writes ---- */

static char *key_of(const Route *route, const char *name)
{
    return xprintf("%s %s %s", route->resource, route->namespace, name);
}

static ObjectRecord *record_of(Journal *journal, const Route *route, const char *name)
{
    char *key = key_of(route, name);
    ObjectRecord *record = table_get(&journal->records, key);
    if (!record) {
        record = xcalloc(1, sizeof *record);
        *record = (ObjectRecord){route_path(route, name), xstrdup(route->resource)};
        table_set(&journal->records, key, record);
    }
    free(key);
    return record;
}

static void forget_refusal(Journal *journal, const Route *route, const char *name)
{
    char *key = key_of(route, name);
    json_object_del(journal->refusals, key);
    free(key);
}

static void count_change(Journal *journal, ObjectRecord *record)
{
    journal->activity.changes++;
    journal->activity.is_looping |= ++record->changes >= LOOP_CHANGES;
}

static void count_operators_write(Journal *journal, ObjectRecord *record, const Route *route,
                                  json_t *object, bool is_newer)
{
    journal->activity.status_writes += same_text(route->subresource, "status");
    if (is_newer && (!record->object || !has_same_content(record->object, object))) {
        count_change(journal, record);
        record->dropped_revisions += revision_of(record->object) && !revision_of(object) &&
                                     json_equal(dig(record->object, "spec"), dig(object, "spec"));
        forget_refusal(journal, route, text_at(object, "metadata.name"));
    } else if (is_newer) {
        bool is_new = is_new_status(journal, object);
        journal->activity.changes += is_new;
        journal->activity.status_changes += is_new;
    } else if (!*route->subresource) {
        record->was_rewritten = true;
        journal->activity.rewrites += ++record->rewrites > journal->activity.rewrites;
    }
}

static void follow_rollout(const Journal *journal, ObjectRecord *record)
{
    json_t *before = record->rollout;
    record->rollout = rollout_after(before, record->object, journal->met_demands);
    json_decref(before);
}

/* The controller makes a deleted pod again, from the template as it is now. */
static void replace_pending_pod(const Journal *journal, const char *name)
{
    ObjectRecord **records = (ObjectRecord **)table_values(&journal->records);
    for (size_t i = 0; i < journal->records.count; i++) {
        ObjectRecord *record = records[i];
        json_t *rollout = record->rollout;
        char *pending = pending_pod_of(record->object, rollout);
        if (same_text(name, pending)) {
            record->rollout = json_copy(rollout);
            json_object_del(record->rollout, "pending");
            json_decref(rollout);
            follow_rollout(journal, record);
        }
        free(pending);
    }
    free(records);
}

void journal_store(Journal *journal, const Route *route, json_t *object, Writer writer, double sent)
{
    long long version = strtoll(text_at(object, "metadata.resourceVersion"), NULL, 10);
    pthread_mutex_lock(&journal->lock);
    ObjectRecord *record = record_of(journal, route, text_at(object, "metadata.name"));
    bool is_newer = version > record->version;
    if (writer == WRITER_OPERATOR)
        count_operators_write(journal, record, route, object, is_newer);
    if (is_newer) {
        bool is_edit = writer == WRITER_CALLER && record->object &&
                       json_object_get(journal->custom_resources, route->resource) &&
                       !json_equal(dig(record->object, "spec"), dig(object, "spec"));
        journal->births_and_deaths += !record->object;
        if (!record->object)
            record->origin = writer == WRITER_CALLER     ? OBJECTS_GIVEN
                             : writer == WRITER_OPERATOR ? OBJECTS_DERIVED
                                                         : 0;
        json_decref(record->object);
        record->object = json_incref(object);
        follow_rollout(journal, record);
        record->version = version;
        record->last_writer = writer;
        Watches *watches = watches_on(journal, route->resource);
        watches->last_write = sent;
        if (is_edit)
            watches->last_edit = sent;
    }
    pthread_mutex_unlock(&journal->lock);
}

void journal_remove(Journal *journal, const Route *route, const char *name, Writer writer)
{
    pthread_mutex_lock(&journal->lock);
    ObjectRecord *record = record_of(journal, route, name);
    if (record->object) {
        const char *uid = text_at(record->object, "metadata.uid");
        json_object_set_new(journal->deleted_uids, uid, json_true());
        json_decref(record->object);
        record->object = NULL;
        follow_rollout(journal, record);
        if (writer == WRITER_OPERATOR && same_text(route->resource, "pods."))
            replace_pending_pod(journal, name);
        journal->births_and_deaths++;
        journal->activity.changes += writer == WRITER_OPERATOR;
        forget_refusal(journal, route, name);
    }
    pthread_mutex_unlock(&journal->lock);
}

void journal_refuse(Journal *journal, const Route *route, const json_t *status)
{
    const char *name = *route->name ? route->name : text_at(status, "details.name");
    char *key = key_of(route, name);
    pthread_mutex_lock(&journal->lock);
    json_object_set_new(journal->refusals, key,
                        json_pack("{ssssss}", "kind", route->kind, "name", name, "message",
                                  text_at(status, "message")));
    pthread_mutex_unlock(&journal->lock);
    free(key);
}

void journal_note_conflict(Journal *journal, const Route *route)
{
    char *key = key_of(route, route->name);
    pthread_mutex_lock(&journal->lock);
    const ObjectRecord *record = table_get(&journal->records, key);
    /* A stand-in's write reaches the server a moment before it is entered here. */
    journal->activity.collisions +=
        record && (record->last_writer == WRITER_STAND_IN || journal->is_waking);
    pthread_mutex_unlock(&journal->lock);
    free(key);
}

/* It takes over `lack`. The caller holds the lock. */
static void set_lack(Journal *journal, char *lack)
{
    free(journal->lack);
    journal->lack = lack;
    journal->requests_at_lack = journal->activity.requests;
}

void journal_note_denial(Journal *journal, const Route *route, const char *verb, const char *name)
{
    char *lacked = xprintf("%s %s%s%s in %s", verb, route->plural, *route->subresource ? "/" : "",
                           route->subresource, route->api_version);
    pthread_mutex_lock(&journal->lock);
    json_object_set_new(journal->denials, lacked,
                        json_pack("{ssso}", "kind", route->kind, "name", json_of_text(name)));
    set_lack(journal, xprintf("it may not %s: add that to its roles", lacked));
    pthread_mutex_unlock(&journal->lock);
    free(lacked);
}

static const char *verb_of(const Route *route)
{
    return route->is_watch ? "watch" : *route->name ? "get" : "list";
}

static void note_search(Journal *journal, const Route *route)
{
    const char *name = *route->name ? route->name : route->selected_name;
    char *key =
        xprintf("%s %s %s %s", route->resource, route->namespace, name, route->label_selector);
    json_t *read = json_pack("{sssssssoso}", "apiVersion", route->api_version, "plural",
                             route->plural, "namespace", route->namespace, "name",
                             json_of_text(name), "selector", json_of_text(route->label_selector));
    pthread_mutex_lock(&journal->lock);
    json_object_set_new(journal->reads, key, read);
    watches_on(journal, route->resource)->last_read = seconds_now();
    pthread_mutex_unlock(&journal->lock);
    free(key);
}

void journal_note_missing_kind(Journal *journal, const Route *route, bool is_write)
{
    char *lack = xprintf("the sandbox has no %s in %s: give their CRD with --crd", route->plural,
                         route->api_version);
    pthread_mutex_lock(&journal->lock);
    set_lack(journal, lack);
    if (is_write && !journal->lacked_kind)
        journal->lacked_kind =
            json_pack("{ssss}", "apiVersion", route->api_version, "plural", route->plural);
    pthread_mutex_unlock(&journal->lock);
}

void journal_note_read(Journal *journal, const Route *route, long status)
{
    if (*route->plural && (status == 200 || (status == 404 && *route->name)))
        note_search(journal, route);
    if (status == 403 && *route->plural)
        journal_note_denial(journal, route, verb_of(route), route->name);
    if (status == 404 && *route->plural && !*route->name)
        journal_note_missing_kind(journal, route, false);
}

/* ---- Reading it ---- */

json_t *journal_reads(Journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    json_t *reads = json_copy(journal->reads);
    pthread_mutex_unlock(&journal->lock);
    return reads;
}

char *journal_lack(Journal *journal, bool must_be_recent)
{
    pthread_mutex_lock(&journal->lock);
    bool counts = !must_be_recent ||
                  journal->activity.requests <= journal->requests_at_lack + RECENT_REQUESTS;
    char *lack = journal->lack && counts ? xstrdup(journal->lack) : NULL;
    pthread_mutex_unlock(&journal->lock);
    return lack;
}

/* An operator that does not watch a kind learns of an edit only when it next reads that kind. */
static bool has_yet_to_hear(const Watches *watches)
{
    if (!watches->count)
        return watches->last_read > 0 && watches->last_read < watches->last_edit &&
               seconds_now() < watches->last_edit + LONGEST_POLL_SECONDS;
    return watches->last_event < watches->last_write &&
           seconds_now() < watches->last_write +
                               (watches->count_of_all ? EVENT_SECONDS : SELECTED_EVENT_SECONDS);
}

Activity journal_activity(Journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    Activity activity = journal->activity;
    activity.is_waiting = journal->open_requests > 0;
    Watches **all = (Watches **)table_values(&journal->watches);
    for (size_t i = 0; i < journal->watches.count; i++)
        activity.is_waiting |= has_yet_to_hear(all[i]);
    pthread_mutex_unlock(&journal->lock);
    free(all);
    return activity;
}

bool journal_was_asked_for(Journal *journal, const char *resource)
{
    pthread_mutex_lock(&journal->lock);
    bool was_asked = json_object_get(journal->requested_resources, resource) != NULL;
    pthread_mutex_unlock(&journal->lock);
    return was_asked;
}

long long journal_version(Journal *journal, const Route *route)
{
    char *key = key_of(route, route->name);
    pthread_mutex_lock(&journal->lock);
    const ObjectRecord *record = table_get(&journal->records, key);
    long long version = record && record->object ? record->version : -journal->births_and_deaths;
    pthread_mutex_unlock(&journal->lock);
    free(key);
    return version;
}

static bool is_orphaned(const Journal *journal, const json_t *object)
{
    const json_t *owners = dig(object, "metadata.ownerReferences"), *owner;
    EACH_ITEM (owner, owners)
        if (!json_object_get(journal->deleted_uids, text_at(owner, "uid")))
            return false;
    return json_array_size(owners) > 0;
}

json_t *journal_objects(Journal *journal)
{
    json_t *entries = json_array();
    pthread_mutex_lock(&journal->lock);
    ObjectRecord **records = (ObjectRecord **)table_values(&journal->records);
    for (size_t i = 0; i < journal->records.count; i++) {
        const ObjectRecord *record = records[i];
        if (!record->object)
            continue;
        bool is_watched = watches_on(journal, record->resource)->count > 0;
        bool is_resource = record->origin == OBJECTS_GIVEN &&
                           json_object_get(journal->custom_resources, record->resource) &&
                           json_object_get(journal->requested_resources, record->resource);
        json_array_append_new(entries, json_pack("{sssOsisbsbsbsO*sI}", "path", record->path,
                                                 "object", record->object, "origin", record->origin,
                                                 "watched", is_watched, "isResource", is_resource,
                                                 "orphaned", is_orphaned(journal, record->object),
                                                 "rollout", record->rollout, "droppedRevisions",
                                                 (json_int_t)record->dropped_revisions));
    }
    pthread_mutex_unlock(&journal->lock);
    free(records);
    return entries;
}

void journal_end_wake_up(Journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    journal->is_waking = false;
    pthread_mutex_unlock(&journal->lock);
}

void journal_note_wake_up(Journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    journal->is_waking = true;
    journal->activity.rewrites = 0;
    ObjectRecord **records = (ObjectRecord **)table_values(&journal->records);
    for (size_t i = 0; i < journal->records.count; i++)
        records[i]->rewrites = 0;
    pthread_mutex_unlock(&journal->lock);
    free(records);
}

static json_t *describe(const ObjectRecord *record, size_t count)
{
    const char *kind = record->object ? text_at(record->object, "kind") : record->resource;
    return json_pack("{sssssI}", "kind", kind, "name", strrchr(record->path, '/') + 1, "count",
                     (json_int_t)count);
}

void journal_conclude(Journal *journal, TrialOutcome *outcome)
{
    outcome->refused = json_array();
    outcome->looping = json_array();
    outcome->rewritten = json_array();
    pthread_mutex_lock(&journal->lock);
    ObjectRecord **records = (ObjectRecord **)table_values(&journal->records);
    for (size_t i = 0; i < journal->records.count; i++) {
        ObjectRecord *record = records[i];
        if (record->changes >= LOOP_CHANGES)
            json_array_append_new(outcome->looping, describe(record, record->changes));
        if (record->was_rewritten)
            json_array_append_new(outcome->rewritten, describe(record, record->rewrites));
        record->was_rewritten = false;
        record->changes = record->rewrites = record->dropped_revisions = 0;
    }
    const char *key;
    json_t *refusal;
    json_object_foreach (journal->refusals, key, refusal)
        json_array_append(outcome->refused, refusal);
    outcome->writes = write_log_writes(journal->write_log);
    outcome->denied = json_copy(journal->denials);
    outcome->lacked_kind = json_copy(journal->lacked_kind);
    json_object_clear(journal->refusals);
    json_object_clear(journal->statuses);
    journal->activity.is_looping = false;
    pthread_mutex_unlock(&journal->lock);
    free(records);
}
