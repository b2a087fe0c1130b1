/* Reading from one cluster the selected resources, and all that they need. */
#ifndef ADAPTERS_SURVEY_H
#define ADAPTERS_SURVEY_H

#include "audit/files.h"
#include "cluster/client.h"

typedef struct {
    Client *client;
    json_t *discovery;
    Selection selection; /* With its namespace settled: NULL for all. */
    Inventory inventory;
    size_t losses; /* How often a kind has turned unreadable. */
    Results *results;
    char *prefix; /* Names the context in messages, when there are several. */
} Survey;

/* Connect and discover. On failure the results get an error, and the survey is still closed. */
bool survey_open(Survey *survey, const Catalog *catalog, const ClientOptions *options,
                 const Selection *selection, Results *results);
void survey_close(Survey *survey);
void survey_fail(const Survey *survey, const Failure *failure);
/* The key of a resource's result. The caller frees it. */
char *survey_key(const Survey *survey, const Stored *resource);

typedef enum { KIND_SERVED, KIND_ABSENT, KIND_UNREADABLE } Availability;

/* Complete a target that has an apiVersion and a kind. Only KIND_UNREADABLE fills in `failure`. */
Availability survey_resolve(const Survey *survey, Target *target, Failure *failure);
/* The list of an operator's selected resources. KIND_ABSENT if there is none to make. */
Availability survey_resources_target(const Survey *survey, const Operator *operator_,
                                     Target *target, Failure *failure);
void survey_mark_unreadable(Survey *survey, const char *kind, bool unreadable);
bool survey_is_unreadable(const Survey *survey, const char *kind);

/*
 * Fill a new store, and give the resources in it: the selected ones, or with `only` just those
 * whose result key it has. The requests grow with the pages, not with the resources.
 */
Matches survey_read(Survey *survey, const Table *only);
/* Read one resource and its objects again. `*resource` is NULL if it is gone. */
bool survey_reread(Survey *survey, ObjectName name, const Stored **resource, Failure *failure);

/* As inspect() and inspect_all(), but a resource with an unreadable object is never in sync. */
Inspection survey_inspect(const Survey *survey, const Stored *resource);
void survey_inspect_all(const Survey *survey, Matches resources);

/* Warn of installed operators' CRDs that lose status writes, if they may be read. */
void survey_inspect_crds(const Survey *survey);
/* Tell a misspelt namespace, or a cluster with no known operator, from a clean one. */
void survey_explain_nothing(const Survey *survey);
/* False, with an error, only if the selected namespace is known not to exist. */
bool survey_check_namespace(const Survey *survey);

#endif
