/* Declares where the live objects come from when no spec says which are needed. */
#ifndef ADAPTERS_RECORDING_LIVE_STORE_H
#define ADAPTERS_RECORDING_LIVE_STORE_H

#include "inventory/cluster.h"

/* Files, which are read at once, or a cluster, which is read one kind at a time. */
typedef struct {
    Cluster cluster; /* For files, it has only an inventory, a selection and the results. */
    bool is_cluster;
    json_t *namespaces; /* The keys of a map. Objects are read in these, and "" stands for all. */
    json_t *listed;     /* For each kind that has been read, true or why it could not be. */
    /* If not NULL, a ConfigMap that nothing owns is kept only if this text has its name. */
    const char *wanted_names;
} LiveStore;

/* Both add their errors to the results. Close the store in either case. */
void live_open_files(LiveStore *live, const Catalog *catalog, Words paths, bool complete,
                     const Selection *selection, Results *results);
bool live_open_cluster(LiveStore *live, const Catalog *catalog, const ClientOptions *options,
                       const Selection *selection, Results *results);
void live_close(LiveStore *live);

/* Have later reads cover this namespace. */
void live_add_namespace(LiveStore *live, const char *namespace);
/* Have later reads cover all namespaces. */
void live_add_all_namespaces(LiveStore *live);
/* Forget what was read from a cluster, so that it is read anew. */
void live_forget(LiveStore *live);

typedef enum {
    READ_REQUIRED = 1, /* It is an error if the kind cannot be read. */
    READ_SECRET_DATA = 2,
} ReadFlags;

/* Bring a kind's objects into the store. Of Secrets it reads only the metadata, unless told to. */
void live_read(LiveStore *live, const char *api_version, const char *kind, unsigned flags);
/* Read the kinds that operators commonly own, as far as we may. */
void live_read_common_kinds(LiveStore *live);
/*
 * A new array of the objects that a request for this target would get, with only the metadata of a
 * cluster's Secrets. `is_whole` tells whether there can be no others.
 */
json_t *live_matching(LiveStore *live, Target target, bool *is_whole);
/* Append the selected resources of a kind to an array. */
bool live_select(LiveStore *live, const char *api_version, const char *kind, json_t *resources,
                 Failure *failure);

/* These give new values, with managedFields. In files, an object may omit its namespace. */
json_t *live_find(const LiveStore *live, Identity name);
json_t *live_owned_by(const LiveStore *live, const json_t *resource);
/* The same, with what the nested resources of its own API group own in turn. */
json_t *live_descendants_of(const LiveStore *live, const json_t *resource);
/* Fetch one object, whatever has been listed. NULL, with the reason, if it is not there. */
json_t *live_get(const LiveStore *live, Identity name, Failure *failure);
/* Whether a kind, as {"apiVersion", "plural"}, may exist. Files cannot rule that out. */
bool live_may_have_kind(const LiveStore *live, const json_t *kind);
/* Every CRD that the cluster or the files hold. NULL on failure. */
json_t *live_crds(const LiveStore *live, Failure *failure);

#endif
