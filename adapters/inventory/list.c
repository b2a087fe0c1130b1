/*
 * Lists the selected resources of a cluster, and then the objects that they need. Each of these two
 * rounds lists its kinds in parallel. Once a kind is needed in full and in all namespaces, no later
 * resource can widen its list, so that list starts during the first round.
 */
#include "inventory/cluster.h"
#include "inventory/filter.h"
#include "inventory/gather.h"
#include "inventory/operators.h"
#include "inventory/scopes.h"
#include "support/terminal.h"

enum { MAX_RESOURCES = 50000, MAX_STORED_MIB = 128 };

#define NARROW_IT "take one namespace at a time"

/* What the resources need of one kind. It does not change once `is_listed` is true. */
typedef struct {
    char *api_version;
    char *kind;
    Scopes scopes;
    bool metadata_only;
    bool is_optional; /* A failure to list it is no error. */
    bool is_listed;
} NeededKind;

typedef struct Listing Listing;

typedef struct {
    Cluster *cluster;
    const Table *only;
    Filter *filter;
    atomic_bool knows_all_needs;
    atomic_size_t resource_count;
    pthread_mutex_t lock; /* Guards the members below, and additions to the filter. */
    NeededKind *needed_kinds;
    size_t needed_count;
    Listing **listings;
    size_t listing_count;
} Lister;

struct Listing {
    Lister *lister;
    Target target;
    const Operator *operator_; /* NULL unless this lists an operator's custom resources. */
    Scopes scopes;             /* Those of a needed kind, which keeps them. */
    /*
     * True if this kind is needed by other resources and also has a spec of its own, so that the
     * first round may have stored some of its objects already.
     */
    bool may_be_stored;
    bool is_optional;
    bool is_too_large;
    size_t count;
    pthread_t thread;
    bool has_thread;
    bool has_run;
    Reply reply;
    Failure failure;
};

static void start_needed(Lister *lister, NeededKind *needed);

static bool is_resource_kind(const Lister *lister, const NeededKind *needed)
{
    return catalog_find(lister->cluster->inventory.catalog, needed->api_version, needed->kind);
}

static void add_need(Lister *lister, const json_t *need)
{
    Identity name = name_in(need);
    bool metadata_only = dig(need, "metadataOnly");
    filter_add(lister->filter, need);
    for (NeededKind *needed = lister->needed_kinds;
         needed != lister->needed_kinds + lister->needed_count; needed++) {
        if (!same_text(needed->kind, name.kind) ||
            !same_text(needed->api_version, name.api_version))
            continue;
        if (needed->is_listed)
            return;
        scopes_add(&needed->scopes, name.namespace, text_at(need, "name"));
        needed->metadata_only &= metadata_only;
        needed->is_optional &= dig(need, "optional") != NULL;
        if (scopes_cover_all(&needed->scopes) && !needed->metadata_only && !needed->is_optional &&
            !is_resource_kind(lister, needed))
            start_needed(lister, needed);
        return;
    }
    NeededKind *added = APPEND(lister->needed_kinds, lister->needed_count);
    *added = (NeededKind){xstrdup(name.api_version),
                          xstrdup(name.kind),
                          {0},
                          metadata_only,
                          dig(need, "optional") != NULL};
    scopes_add(&added->scopes, name.namespace, text_at(need, "name"));
}

/* A resource that fails here fails again when it is checked, and is reported then. */
static void note_needs(const Listing *listing, const RawObject *object)
{
    Lister *lister = listing->lister;
    Failure ignored;
    json_t *resource = raw_object_parse(object, false, &ignored);
    json_t *needs = resource ? needs_of_resource(&lister->cluster->inventory, listing->operator_,
                                                 resource, NULL)
                             : NULL;
    const json_t *need;
    pthread_mutex_lock(&lister->lock);
    EACH_ITEM (need, needs)
        add_need(lister, need);
    pthread_mutex_unlock(&lister->lock);
    json_decref(needs);
    json_decref(resource);
}

static bool is_selected_resource(const Lister *lister, const Operator *operator_, Identity name)
{
    const Cluster *cluster = lister->cluster;
    if (!lister->only)
        return is_selected(&cluster->selection, operator_, name);
    char *key = result_key(cluster->inventory.context, name.kind, name.namespace, name.name);
    bool wanted = table_get(lister->only, key);
    free(key);
    return wanted;
}

static bool has_room(const Listing *listing, Failure *failure)
{
    if (listing->operator_ && ++listing->lister->resource_count > MAX_RESOURCES)
        return failed(failure, "the audit is over the limit of %d resources; " NARROW_IT,
                      MAX_RESOURCES);
    return store_size(listing->lister->cluster->inventory.store) <= (size_t)MAX_STORED_MIB << 20 ||
           failed(failure, "the objects are over the limit of %d MiB; " NARROW_IT, MAX_STORED_MIB);
}

static bool is_worth_keeping(const Listing *listing, const RawObject *object)
{
    const Lister *lister = listing->lister;
    Identity name = {object->api_version, object->kind, object->namespace, object->name};
    if (listing->operator_)
        return is_selected_resource(lister, listing->operator_, name) &&
               !is_nested(lister->cluster->inventory.catalog, listing->operator_, object->owners,
                          object->owner_count);
    /* Storing a selected resource again would invalidate the pointer that we hold to it. */
    if (listing->may_be_stored && store_find(lister->cluster->inventory.store, name))
        return false;
    return !lister->knows_all_needs || filter_passes(lister->filter, object);
}

static bool keep_listed(const RawObject *object, void *context, Failure *failure)
{
    Listing *listing = context;
    if (++listing->count % 500 == 0)
        show_progress("Read %zu %s", listing->count, listing->target.plural);
    if (!is_worth_keeping(listing, object))
        return true;
    if (!has_room(listing, failure)) {
        listing->is_too_large = !listing->may_be_stored;
        return false;
    }
    store_put(listing->lister->cluster->inventory.store, object);
    if (listing->operator_)
        note_needs(listing, object);
    return true;
}

static void *run_listing(void *context)
{
    Listing *listing = context;
    Client *client = listing->lister->cluster->client;
    ListHandler handler = {keep_listed, NULL, listing};
    if (listing->operator_)
        listing->reply = client_list(client, &listing->target, &handler, NULL, &listing->failure);
    else
        listing->reply =
            scopes_list(&listing->scopes, client, listing->target, &handler, &listing->failure);
    return NULL;
}

/* Takes ownership of the listing. If no thread can be started, wait_for() runs it instead. */
static void start(Listing *listing, Availability availability)
{
    Lister *lister = listing->lister;
    if (availability == KIND_ABSENT) {
        free(listing);
        return;
    }
    *APPEND(lister->listings, lister->listing_count) = listing;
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

static void start_needed(Lister *lister, NeededKind *needed)
{
    Listing *listing = xcalloc(1, sizeof *listing);
    *listing = (Listing){lister,
                         {needed->api_version, needed->kind, .namespace = "any",
                          .metadata_only = needed->metadata_only},
                         .scopes = needed->scopes,
                         .may_be_stored = is_resource_kind(lister, needed),
                         .is_optional = needed->is_optional};
    needed->is_listed = true;
    start(listing, cluster_resolve(lister->cluster, &listing->target, &listing->failure));
}

static void read_resources(Lister *lister)
{
    const Catalog *catalog = lister->cluster->inventory.catalog;
    pthread_mutex_lock(&lister->lock);
    for (size_t i = 0; i < catalog->count; i++) {
        Listing *listing = xcalloc(1, sizeof *listing);
        *listing = (Listing){.lister = lister, .operator_ = &catalog->operators[i]};
        start(listing, cluster_resources_target(lister->cluster, listing->operator_,
                                                &listing->target, &listing->failure));
    }
    for (size_t i = 0, count = lister->listing_count; i < count; i++) {
        Listing *listing = lister->listings[i];
        pthread_mutex_unlock(&lister->lock);
        wait_for(listing);
        pthread_mutex_lock(&lister->lock);
    }
    pthread_mutex_unlock(&lister->lock);
    lister->knows_all_needs = true;
}

/* Drop a kind whose list hit a limit. Checking the part that was read could double the memory. */
static void drop_kind(Store *store, const Target *target)
{
    Matches stored = {0};
    store_select(store, (Identity){target->api_version, target->kind}, &stored);
    for (size_t i = 0; i < stored.count; i++)
        store_remove(store, stored.items[i]);
    free(stored.items);
}

static void finish_listings(Lister *lister)
{
    Cluster *cluster = lister->cluster;
    for (size_t i = 0; i < lister->listing_count; i++)
        wait_for(lister->listings[i]);
    for (size_t i = 0; i < lister->listing_count; i++) {
        Listing *listing = lister->listings[i];
        if (listing->is_too_large)
            drop_kind(cluster->inventory.store, &listing->target);
        cluster_mark_unreadable(cluster, listing->target.kind, listing->reply != REPLY_OK);
        if (listing->reply != REPLY_OK && !listing->is_optional)
            cluster_fail(cluster, &listing->failure);
        free(listing);
    }
    free(lister->listings);
    lister->listings = NULL;
    lister->listing_count = 0;
}

static Matches read_needed_kinds(Lister *lister)
{
    const Inventory *inventory = &lister->cluster->inventory;
    for (size_t i = 0; i < lister->needed_count; i++)
        if (!lister->needed_kinds[i].is_listed &&
            !is_resource_kind(lister, &lister->needed_kinds[i]))
            start_needed(lister, &lister->needed_kinds[i]);
    finish_listings(lister);
    Matches resources = inventory_resources(inventory);
    /*
     * The remaining lists look objects up in the store while they fill it, so they run one at a
     * time.
     */
    for (size_t i = 0; i < lister->needed_count; i++)
        if (!lister->needed_kinds[i].is_listed) {
            start_needed(lister, &lister->needed_kinds[i]);
            finish_listings(lister);
        }
    return resources;
}

Matches cluster_list(Cluster *cluster, const Table *only)
{
    Lister lister = {cluster, only, filter_new(cluster->inventory.catalog),
                     .lock = PTHREAD_MUTEX_INITIALIZER};
    store_free(cluster->inventory.store);
    cluster->inventory.store = store_new();
    show_progress("%sReading the cluster", cluster->prefix);
    read_resources(&lister);
    Matches resources = read_needed_kinds(&lister);
    cluster_find_operators(cluster, 0);
    show_progress("%s", "");
    for (size_t i = 0; i < lister.needed_count; i++) {
        free(lister.needed_kinds[i].api_version);
        free(lister.needed_kinds[i].kind);
        scopes_free(&lister.needed_kinds[i].scopes);
    }
    free(lister.needed_kinds);
    free(lister.filter);
    return resources;
}
