#include "audit/watch.h"

#include "audit/agenda.h"
#include "audit/mirror.h"
#include "support/terminal.h"

#include <time.h>

/* In seconds. */
#define TICK 0.1
#define PUBLISH_GAP 1.0
#define PUBLISH_ANYWAY 30.0
#define RETRY_DELAY 10.0
#define LONGEST_BACKOFF 300.0

typedef struct {
    Survey *survey;
    const WatchOptions *options;
    atomic_bool *stop;
    Mirror mirror;
    Agenda agenda;
    json_t *lasting_errors;
    bool has_news;
    double published_at;
} Loop;

static void on_touched(const Stored *object, void *context)
{
    Loop *loop = context;
    agenda_touch(&loop->agenda, object);
    pthread_cond_signal(&loop->mirror.news);
}

static void announce(Loop *loop, const json_t *entry)
{
    if (!loop->options->announce(entry, loop->options->context))
        *loop->stop = true;
}

static void note_unreadable(Loop *loop, const char *kind, const Failure *failure)
{
    json_t *message = json_of_text(failure->message);
    if (!json_object_get(loop->lasting_errors, kind))
        complain("%s%s", loop->survey->prefix, failure->message);
    json_object_set_new(loop->lasting_errors, kind, message);
    survey_mark_unreadable(loop->survey, kind, true);
}

/* Kinds are followed only once a resource needs them. False until all have been listed. */
static bool follow_needs(Loop *loop, const json_t *needs)
{
    bool ready = true;
    size_t i;
    const json_t *need;
    json_array_foreach (needs, i, need) {
        ObjectName name = name_in(need);
        Target target = {name.api_version, name.kind};
        target.namespace = loop->survey->selection.namespace ? name.namespace : NULL;
        target.metadata_only = json_at(need, "metadataOnly");
        Failure failure;
        Availability availability = survey_resolve(loop->survey, &target, &failure);
        if (availability == KIND_SERVED)
            ready &= mirror_follow(&loop->mirror, &target);
        else if (availability == KIND_UNREADABLE)
            note_unreadable(loop, name.kind, &failure);
    }
    return ready;
}

static bool follow_resources(Loop *loop)
{
    const Catalog *catalog = loop->survey->inventory.catalog;
    bool ready = true;
    for (size_t i = 0; i < catalog->count; i++) {
        Target target;
        Failure failure;
        Availability availability =
            survey_resources_target(loop->survey, &catalog->operators[i], &target, &failure);
        if (availability == KIND_SERVED)
            ready &= mirror_follow(&loop->mirror, &target);
        else if (availability == KIND_UNREADABLE)
            note_unreadable(loop, target.kind, &failure);
    }
    return ready;
}

static void announce_outcome(Loop *loop, const Inspection *now, const json_t *object,
                             const char *outcome, const char *reason)
{
    json_t *entry = json_deep_copy(now->entry);
    json_t *shown = entry_for_object(entry, text_at(object, "kind"), text_at(object, "name"));
    set_outcome(shown, outcome, reason);
    announce(loop, entry);
    json_decref(entry);
}

/* An object needs its patch again: wait longer each time, so as not to fight without end. */
static void back_off(Loop *loop, Tracked *tracked, const Inspection *now, const json_t *object)
{
    bool is_fresh_quarrel = seconds_now() - tracked->patched_at > 2 * LONGEST_BACKOFF;
    tracked->reverts = is_fresh_quarrel ? 1 : tracked->reverts + (tracked->reverts < 16);
    double delay = (double)(1 << tracked->reverts);
    delay = delay > LONGEST_BACKOFF ? LONGEST_BACKOFF : delay;
    tracked->next_patch_at = seconds_now() + delay;
    char *reason =
        xprintf("%s changed it back; backing off for %g s",
                last_other_writer(object, object_for_entry(now->objects, object)), delay);
    announce_outcome(loop, now, object, "reverted", reason);
    free(reason);
}

static void send_and_record(Loop *loop, Tracked *tracked, const Inspection *now,
                            const json_t *object, const char *key)
{
    const RepairOptions *options = loop->options->repair;
    const char *reason = reason_to_withhold(specdrift_report_json(now->report), object, options);
    Failure failure;
    pthread_mutex_unlock(&loop->mirror.lock);
    Reply reply =
        reason ? REPLY_REFUSED : send_patch(loop->survey, object, options->dry_run, &failure);
    pthread_mutex_lock(&loop->mirror.lock);
    if (reply == REPLY_STALE || reply == REPLY_NOT_FOUND)
        return; /* An event is on its way. */
    if (reply == REPLY_OK)
        announce_outcome(loop, now, object, options->dry_run ? "accepted" : "applied", NULL);
    else
        announce_outcome(loop, now, object, reason ? "withheld" : "refused",
                         reason ? reason : failure.message);
    if (reply == REPLY_FAILED || reply == REPLY_FORBIDDEN) {
        tracked->next_patch_at = seconds_now() + RETRY_DELAY;
        return;
    }
    tracked->patched_at = seconds_now();
    json_object_set_new(tracked->patched, key,
                        json_pack("{sOsbsb}", "object", object, "withheld", reason != NULL,
                                  "applied", reply == REPLY_OK && !options->dry_run));
}

static void mend_object(Loop *loop, Tracked *tracked, const Inspection *now, const json_t *object)
{
    char *key = xprintf("%s/%s", text_at(object, "kind"), text_at(object, "name"));
    const json_t *last = json_object_get(tracked->patched, key);
    bool may_send_now =
        json_is_true(json_at(last, "withheld")) &&
        !reason_to_withhold(specdrift_report_json(now->report), object, loop->options->repair);
    /* The same guards mean that the event of the last patch has not come yet. */
    bool is_tried = json_equal(json_at(last, "object.patch"), json_at(object, "patch"));
    if (!is_tried && json_is_true(json_at(last, "applied")) &&
        shares_finding(json_at(last, "object"), object)) {
        back_off(loop, tracked, now, object);
        json_object_del(tracked->patched, key);
    } else if ((!is_tried || may_send_now) && seconds_now() >= tracked->next_patch_at) {
        send_and_record(loop, tracked, now, object, key);
    }
    if (tracked->next_patch_at > seconds_now())
        agenda_schedule(&loop->agenda, tracked, tracked->next_patch_at);
    free(key);
}

static void mend(Loop *loop, Tracked *tracked, const Inspection *now)
{
    size_t i;
    const json_t *object;
    tracked->patched = tracked->patched ? tracked->patched : json_object();
    json_array_foreach (json_at(specdrift_report_json(now->report), "objects"), i, object)
        if (has_patch(object) && !*loop->stop)
            mend_object(loop, tracked, now, object);
}

/* Drift counts once it has lasted for the settling time, with the resource unchanged. */
static bool has_settled(Loop *loop, Tracked *tracked, const Inspection *now)
{
    const char *verdict = text_at(now->entry, "verdict");
    json_int_t generation = json_integer_value(json_at(now->resource, "metadata.generation"));
    if (generation != tracked->generation) {
        json_object_clear(tracked->patched);
        tracked->generation = generation;
        tracked->amiss_since = tracked->next_patch_at = tracked->reverts = 0;
    }
    if (!equal(verdict, "drifted") && !equal(verdict, "blocked")) {
        tracked->amiss_since = 0;
        return true;
    }
    tracked->amiss_since = tracked->amiss_since > 0 ? tracked->amiss_since : seconds_now();
    double settled_at = tracked->amiss_since + loop->options->settle;
    if (seconds_now() < settled_at)
        agenda_schedule(&loop->agenda, tracked, settled_at);
    return seconds_now() >= settled_at;
}

static void record(Loop *loop, Tracked *tracked, const json_t *entry)
{
    results_put(loop->survey->results, entry);
    loop->has_news = true;
    if (equal(tracked->verdict, text_at(entry, "verdict")))
        return;
    free(tracked->verdict);
    tracked->verdict = xstrdup(text_at(entry, "verdict"));
    announce(loop, entry);
}

static void forget(Loop *loop, Tracked *tracked)
{
    Stored gone = {tracked->operator_->api_version, tracked->operator_->kind, tracked->namespace,
                   tracked->name};
    json_t *entry = entry_with_verdict(&gone, "skipped", "it is deleted, or no longer selected");
    if (tracked->verdict)
        announce(loop, entry);
    json_decref(entry);
    results_remove(loop->survey->results, tracked->key);
    loop->has_news = true;
    agenda_forget(&loop->agenda, tracked);
}

static void reconcile(Loop *loop, Tracked *tracked)
{
    const Inventory *inventory = &loop->survey->inventory;
    Words names = loop->survey->selection.names;
    const Stored *resource = store_find(
        inventory->store, (ObjectName){tracked->operator_->api_version, tracked->operator_->kind,
                                       tracked->namespace, tracked->name});
    if (!resource || (names.count && !has_word(names, tracked->name))) {
        forget(loop, tracked);
        return;
    }
    Inspection now = inspect(inventory, resource);
    agenda_set_needs(&loop->agenda, tracked, now.needs);
    if (!follow_needs(loop, now.needs)) {
        agenda_schedule(&loop->agenda, tracked, seconds_now() + TICK);
    } else if (has_settled(loop, tracked, &now)) {
        record(loop, tracked, now.entry);
        if (loop->options->repair && now.report && specdrift_report_needs_updating(now.report))
            mend(loop, tracked, &now);
    }
    inspection_free(&now);
}

/* The first report waits until every resource has a verdict, or it would look too clean. */
static void publish(Loop *loop, bool is_last)
{
    Results *results = loop->survey->results;
    json_t *errors = mirror_failures(&loop->mirror);
    const char *kind;
    json_t *error;
    json_object_foreach (loop->lasting_errors, kind, error)
        json_array_append(errors, error);
    loop->has_news |= !json_equal(errors, results->errors);
    if (is_last) {
        json_decref(errors); /* Stopping makes the feeds fail. */
    } else {
        json_decref(results->errors);
        results->errors = errors;
    }
    double age = seconds_now() - loop->published_at;
    bool is_whole = loop->published_at > 0 ||
                    (follow_resources(loop) && results->table.count == loop->agenda.tracked.count);
    if (!is_whole || !(is_last || age > (loop->has_news ? PUBLISH_GAP : PUBLISH_ANYWAY)))
        return;
    loop->has_news = false;
    loop->published_at = seconds_now();
    if (!loop->options->publish(results, loop->options->context))
        *loop->stop = true;
}

static void wait_for_news(Loop *loop)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += (long)(TICK * 1e9);
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_cond_timedwait(&loop->mirror.news, &loop->mirror.lock, &until);
}

void watch_cluster(Survey *survey, const WatchOptions *options, atomic_bool *stop)
{
    Loop loop = {survey, options, stop, .agenda = {&survey->inventory},
                 .lasting_errors = json_object()};
    loop.mirror = (Mirror){survey,     stop, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                           on_touched, &loop};
    pthread_mutex_lock(&loop.mirror.lock);
    follow_resources(&loop);
    while (!*stop) {
        Tracked **due = agenda_take_due(&loop.agenda, seconds_now());
        for (Tracked **tracked = due; *tracked && !*stop; tracked++)
            reconcile(&loop, *tracked);
        publish(&loop, *stop);
        if (!*due)
            wait_for_news(&loop);
        free(due);
    }
    publish(&loop, true);
    pthread_mutex_unlock(&loop.mirror.lock);
    mirror_close(&loop.mirror);
    agenda_free(&loop.agenda);
    json_decref(loop.lasting_errors);
}
