/*
 * What has happened in one trial: the objects as last written, and the operator's requests.
 * Every write passes through here, so nothing needs to be listed or watched. It is thread-safe.
 */
#ifndef ADAPTERS_SANDBOX_JOURNAL_H
#define ADAPTERS_SANDBOX_JOURNAL_H

#include "sandbox/route.h"
#include "sandbox/write_log.h"

#include <pthread.h>

typedef struct Journal Journal;

typedef enum { WRITER_OPERATOR, WRITER_CALLER, WRITER_STAND_IN } Writer;

/* `crds` tells which resources are custom ones. */
Journal *journal_new(const json_t *crds);
void journal_free(Journal *journal);
/* Only one thread at a time makes the Pods and the other dependents of a trial. */
pthread_mutex_t *journal_lock_of_dependents(Journal *journal);
WriteLog *journal_write_log(Journal *journal);
/* It takes over the array, which is as for rollout_after(). */
void journal_limit_nodes(Journal *journal, json_t *met_demands);
/* Ends all disturbances and forgets what was denied, before the operator serves another trial. */
void journal_reset(Journal *journal);

/* ---- Requests of the operator ---- */

void journal_begin_request(Journal *journal, const Route *route);
void journal_end_request(Journal *journal);
/* `change` is 1 when a watch opens, and -1 when it closes. */
void journal_count_watch(Journal *journal, const Route *route, int change);
void journal_note_event(Journal *journal, const Route *route);
/* A new operator process has seen nothing yet. */
void journal_forget_operator(Journal *journal);

/* ---- Writes ---- */

/* The server answered with this object to a request that was sent at `sent`. */
void journal_store(Journal *journal, const Route *route, json_t *object, Writer writer,
                   double sent);
void journal_remove(Journal *journal, const Route *route, const char *name, Writer writer);
/* The server refused a write of the operator with this Status. */
void journal_refuse(Journal *journal, const Route *route, const json_t *status);

/* The operator has asked for a kind that the server does not have. */
void journal_note_missing_kind(Journal *journal, const Route *route, bool is_write);
/* The server refused a write of the operator, since the object had changed meanwhile. */
void journal_note_conflict(Journal *journal, const Route *route);
/* The operator's roles lack this verb. For a list, `name` is "". */
void journal_note_denial(Journal *journal, const Route *route, const char *verb, const char *name);
/* Notes what the operator looks for and what it lacks, from the server's answer to a read. */
void journal_note_read(Journal *journal, const Route *route, long status);

/* ---- Reading it ---- */

typedef struct {
    bool has_started; /* The operator has asked for a custom resource. */
    bool is_waiting;  /* The server owes it an answer, or an event. */
    bool is_looping;
    size_t requests; /* These only grow. */
    size_t changes;
    size_t status_changes; /* These are among the changes. */
    size_t status_writes;  /* Whether they changed anything or not. */
    size_t rewrites;       /* The most writes to no effect of one object, since the last wake-up. */
    size_t collisions;     /* Writes that were lost, since a stand-in had just written there. */
} Activity;

Activity journal_activity(Journal *journal);
/*
 * A new map whose values are the operator's lists and reads, as
 * {"apiVersion", "plural", "namespace", "name", "selector"}.
 */
json_t *journal_reads(Journal *journal);
/* The last verb or kind that the operator lacked, with the cure, or NULL. Free the text. */
char *journal_lack(Journal *journal, bool must_be_recent);
bool journal_was_asked_for(Journal *journal, const char *resource);
/*
 * A number that changes whenever the route's object does. For a collection, it changes whenever an
 * object is created or deleted.
 */
long long journal_version(Journal *journal, const Route *route);
/*
 * Every object, as {"path", "object", "origin", "watched", "isResource", "orphaned", "rollout",
 * "droppedRevisions"}. The objects are shared, and must not be changed. A resource is a given
 * object of a custom kind that the operator has asked for. The origin of what a stand-in made is 0.
 * An object is orphaned once all its owners have been deleted.
 */
json_t *journal_objects(Journal *journal);
/* Writes that change nothing are counted from here on. */
void journal_note_wake_up(Journal *journal);
/* The stand-ins have made all their writes. */
void journal_end_wake_up(Journal *journal);
/* Fills in the outcome's arrays, and starts counting afresh. */
void journal_conclude(Journal *journal, TrialOutcome *outcome);

#endif
