/*
 * Two rounds of lists, each with all its kinds at once: the resources, then what they need. A list
 * that no further resource could widen starts at once, beside the first round.
 */
#include "inventory/cluster.h"
#include "inventory/filter.h"
#include "support/terminal.h"

enum { MAX_RESOURCES = 50000, MAX_HELD_MIB = 128 };

#define NARROW_IT "take one namespace at a time"

/* The narrowest list that holds all that is needed of one kind. "" stands for all. */
typedef struct {
    char *api_version;
    char *kind;
    char *namespace;
    char *name;
    bool metadata_only;
    bool is_listed;
} Want;

typedef struct Listing Listing;

typedef struct {
    Cluster *cluster;
    const Table *only;
    Filter *filter;
    atomic_bool knows_all_needs;
    atomic_size_t resource_count;
    pthread_mutex_t lock; /* For the rest, and for adding to the sieve. */
    Want *wants;
    size_t want_count;
    Listing **listings;
    size_t listing_count;
} Reading;

struct Listing {
    Reading *reading;
    Target target;
    const Operator *operator_; /* If it lists resources. */
    bool may_be_held; /* It lists resources that others derive, some of which are selected too. */
    bool is_too_large;
    size_t count;
    pthread_t thread;
    bool has_thread;
    bool has_run;
    Reply reply;
    Failure failure;
};

static void start_wanted(Reading *reading, Want *want);

static void widen(char *so_far, const char *also)
{
    if (!equal(so_far, also))
        *so_far = '\0';
}

static bool is_resource_kind(const Reading *reading, const Want *want)
{
    return catalog_find(reading->cluster->inventory.catalog, want->api_version, want->kind);
}

static void add_want(Reading *reading, const json_t *need)
{
    ObjectName name = name_in(need);
    bool metadata_only = json_at(need, "metadataOnly");
    filter_add(reading->filter, need);
    for (Want *want = reading->wants; want != reading->wants + reading->want_count; want++) {
        if (!equal(want->kind, name.kind) || !equal(want->api_version, name.api_version))
            continue;
        if (want->is_listed)
            return;
        widen(want->namespace, name.namespace);
        widen(want->name, name.name);
        want->metadata_only &= metadata_only;
        if (!*want->namespace && !*want->name && !want->metadata_only &&
            !is_resource_kind(reading, want))
            start_wanted(reading, want);
        return;
    }
    *APPEND(reading->wants, reading->want_count) =
        (Want){xstrdup(name.api_version), xstrdup(name.kind), xstrdup(name.namespace),
               xstrdup(text_at(need, "name")), metadata_only};
}

/* A resource that fails here fails again when it is checked, and is reported then. */
static void note_needs(const Listing *listing, const RawObject *object)
{
    Reading *reading = listing->reading;
    Failure ignored;
    json_t *resource = raw_object_parse(object, false, &ignored);
    json_t *needs = NULL;
    specdrift_options options =
        catalog_options(reading->cluster->inventory.catalog, listing->operator_);
    if (resource)
        specdrift_needs(&needs, listing->operator_->spec, resource, &options, NULL);
    size_t i;
    const json_t *need;
    pthread_mutex_lock(&reading->lock);
    json_array_foreach (needs, i, need)
        add_want(reading, need);
    pthread_mutex_unlock(&reading->lock);
    json_decref(needs);
    json_decref(resource);
}

static bool is_wanted_resource(const Reading *reading, const char *kind, const char *namespace,
                               const char *name)
{
    const Cluster *cluster = reading->cluster;
    if (!reading->only)
        return !cluster->selection.names.count || has_word(cluster->selection.names, name);
    char *key = result_key(cluster->inventory.context, kind, namespace, name);
    bool wanted = table_get(reading->only, key);
    free(key);
    return wanted;
}

static bool has_room(const Listing *listing, Failure *failure)
{
    if (listing->operator_ && ++listing->reading->resource_count > MAX_RESOURCES)
        return failed(failure, "the audit is over the limit of %d resources; " NARROW_IT,
                      MAX_RESOURCES);
    return store_size(listing->reading->cluster->inventory.store) <= (size_t)MAX_HELD_MIB << 20 ||
           failed(failure, "the objects are over the limit of %d MiB; " NARROW_IT, MAX_HELD_MIB);
}

static bool is_worth_keeping(const Listing *listing, const RawObject *object)
{
    const Reading *reading = listing->reading;
    ObjectName name = {object->api_version, object->kind, object->namespace, object->name};
    if (listing->operator_)
        return is_wanted_resource(reading, name.kind, name.namespace, name.name);
    /* Putting a selected resource again would move it. */
    if (listing->may_be_held && store_find(reading->cluster->inventory.store, name))
        return false;
    return !reading->knows_all_needs || filter_passes(reading->filter, object);
}

static bool keep_listed(const RawObject *object, void *context, Failure *failure)
{
    Listing *listing = context;
    if (++listing->count % 500 == 0)
        show_progress("Read %zu %s", listing->count, listing->target.plural);
    if (!is_worth_keeping(listing, object))
        return true;
    if (!has_room(listing, failure)) {
        listing->is_too_large = !listing->may_be_held;
        return false;
    }
    store_put(listing->reading->cluster->inventory.store, object);
    if (listing->operator_)
        note_needs(listing, object);
    return true;
}

static void *run_listing(void *context)
{
    Listing *listing = context;
    listing->reply =
        client_list(listing->reading->cluster->client, &listing->target,
                    &(ListHandler){keep_listed, NULL, listing}, NULL, &listing->failure);
    return NULL;
}

/* Takes over the listing. Without a thread, it runs when it is waited for. */
static void start(Listing *listing, Availability availability)
{
    Reading *reading = listing->reading;
    if (availability == KIND_ABSENT) {
        free(listing);
        return;
    }
    *APPEND(reading->listings, reading->listing_count) = listing;
    listing->reply = REPLY_FAILED;
    listing->has_run = availability == KIND_UNREADABLE;
    listing->has_thread =
        !listing->has_run && pthread_create(&listing->thread, NULL, run_listing, listing) == 0;
}

static void wait_for(Listing *listing)
{
    if (!listing->has_run && listing->has_thread)
        pthread_join(listing->thread, NULL);
    else if (!listing->has_run)
        run_listing(listing);
    listing->has_run = true;
}

static void start_wanted(Reading *reading, Want *want)
{
    Listing *listing = xcalloc(1, sizeof *listing);
    *listing = (Listing){reading,
                         {want->api_version, want->kind, NULL, want->namespace, want->name, NULL,
                          want->metadata_only},
                         .may_be_held = is_resource_kind(reading, want)};
    want->is_listed = true;
    start(listing, cluster_resolve(reading->cluster, &listing->target, &listing->failure));
}

static void read_resources(Reading *reading)
{
    const Catalog *catalog = reading->cluster->inventory.catalog;
    pthread_mutex_lock(&reading->lock);
    for (size_t i = 0; i < catalog->count; i++) {
        Listing *listing = xcalloc(1, sizeof *listing);
        *listing = (Listing){.reading = reading, .operator_ = &catalog->operators[i]};
        start(listing, cluster_resources_target(reading->cluster, listing->operator_,
                                                &listing->target, &listing->failure));
    }
    for (size_t i = 0, count = reading->listing_count; i < count; i++) {
        Listing *listing = reading->listings[i];
        pthread_mutex_unlock(&reading->lock);
        wait_for(listing);
        pthread_mutex_lock(&reading->lock);
    }
    pthread_mutex_unlock(&reading->lock);
    reading->knows_all_needs = true;
}

/* Checking what came before a limit could take as much memory again. */
static void drop_kind(Store *store, const Target *target)
{
    Matches held = {0};
    store_select(store, (ObjectName){target->api_version, target->kind}, &held);
    for (size_t i = 0; i < held.count; i++)
        store_remove(store, held.items[i]);
    free(held.items);
}

static void finish_listings(Reading *reading)
{
    Cluster *cluster = reading->cluster;
    for (size_t i = 0; i < reading->listing_count; i++)
        wait_for(reading->listings[i]);
    for (size_t i = 0; i < reading->listing_count; i++) {
        Listing *listing = reading->listings[i];
        if (listing->is_too_large)
            drop_kind(cluster->inventory.store, &listing->target);
        cluster_mark_unreadable(cluster, listing->target.kind, listing->reply != REPLY_OK);
        if (listing->reply != REPLY_OK)
            cluster_fail(cluster, &listing->failure);
        free(listing);
    }
    free(reading->listings);
    reading->listings = NULL;
    reading->listing_count = 0;
}

static Matches read_wants(Reading *reading)
{
    const Inventory *inventory = &reading->cluster->inventory;
    for (size_t i = 0; i < reading->want_count; i++)
        if (!reading->wants[i].is_listed && !is_resource_kind(reading, &reading->wants[i]))
            start_wanted(reading, &reading->wants[i]);
    finish_listings(reading);
    Matches resources = {0};
    for (size_t i = 0; i < inventory->catalog->count; i++) {
        const Operator *operator_ = &inventory->catalog->operators[i];
        store_select(inventory->store, (ObjectName){operator_->api_version, operator_->kind},
                     &resources);
    }
    /* What is left searches the store, so each goes alone. */
    for (size_t i = 0; i < reading->want_count; i++)
        if (!reading->wants[i].is_listed) {
            start_wanted(reading, &reading->wants[i]);
            finish_listings(reading);
        }
    return resources;
}

Matches cluster_list(Cluster *cluster, const Table *only)
{
    Reading reading = {cluster, only, filter_new(cluster->inventory.catalog),
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    store_free(cluster->inventory.store);
    cluster->inventory.store = store_new();
    show_progress("%sReading the cluster", cluster->prefix);
    read_resources(&reading);
    Matches resources = read_wants(&reading);
    show_progress("%s", "");
    for (size_t i = 0; i < reading.want_count; i++) {
        free(reading.wants[i].api_version);
        free(reading.wants[i].kind);
        free(reading.wants[i].namespace);
        free(reading.wants[i].name);
    }
    free(reading.wants);
    free(reading.filter);
    return resources;
}
