/* Two rounds of lists, each with all its kinds at once: the resources, then what they need. */
#include "audit/sieve.h"
#include "audit/survey.h"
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
} Want;

typedef struct {
    Survey *survey;
    const Table *only;
    pthread_mutex_t lock;
    Sieve *sieve;
    Want *wants;
    size_t want_count;
} Reading;

typedef struct {
    Reading *reading;
    Target target;
    const Operator *operator_; /* If it lists resources. */
    bool may_be_held; /* It lists resources that others derive, some of which are selected too. */
    size_t count;
    pthread_t thread;
    bool has_thread;
    bool is_too_large;
    Reply reply;
    Failure failure;
} Listing;

static void widen(char *so_far, const char *also)
{
    if (!equal(so_far, also))
        *so_far = '\0';
}

static void add_want(Reading *reading, const json_t *need)
{
    ObjectName name = name_in(need);
    bool metadata_only = json_at(need, "metadataOnly");
    sieve_add(reading->sieve, need);
    for (size_t i = 0; i < reading->want_count; i++) {
        Want *want = &reading->wants[i];
        if (equal(want->kind, name.kind) && equal(want->api_version, name.api_version)) {
            widen(want->namespace, name.namespace);
            widen(want->name, name.name);
            want->metadata_only &= metadata_only;
            return;
        }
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
        catalog_options(reading->survey->inventory.catalog, listing->operator_);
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
    const Survey *survey = reading->survey;
    if (!reading->only)
        return !survey->selection.names.count || has_word(survey->selection.names, name);
    char *key = result_key(survey->inventory.context, kind, namespace, name);
    bool wanted = table_get(reading->only, key);
    free(key);
    return wanted;
}

static bool has_room(const Listing *listing, Failure *failure)
{
    const Store *store = listing->reading->survey->inventory.store;
    if (listing->operator_ && store_count(store) >= MAX_RESOURCES)
        return failed(failure, "the audit is over the limit of %d resources; " NARROW_IT,
                      MAX_RESOURCES);
    return store_size(store) <= (size_t)MAX_HELD_MIB << 20 ||
           failed(failure, "the objects are over the limit of %d MiB; " NARROW_IT, MAX_HELD_MIB);
}

static bool keep_listed(const RawObject *object, void *context, Failure *failure)
{
    Listing *listing = context;
    const Reading *reading = listing->reading;
    if (++listing->count % 500 == 0)
        show_progress("Read %zu %s", listing->count, listing->target.plural);
    if (listing->operator_
            ? !is_wanted_resource(reading, object->kind, object->namespace, object->name)
            : !sieve_passes(reading->sieve, object))
        return true;
    /* Putting a selected resource again would move it. */
    if (listing->may_be_held &&
        store_find(reading->survey->inventory.store, (ObjectName){object->api_version, object->kind,
                                                                  object->namespace, object->name}))
        return true;
    if (!has_room(listing, failure)) {
        listing->is_too_large = !listing->may_be_held;
        return false;
    }
    store_put(reading->survey->inventory.store, object);
    if (listing->operator_)
        note_needs(listing, object);
    return true;
}

static void *run_listing(void *context)
{
    Listing *listing = context;
    listing->reply =
        client_list(listing->reading->survey->client, &listing->target,
                    &(ListHandler){keep_listed, NULL, listing}, NULL, &listing->failure);
    return NULL;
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

static void run_listings(Survey *survey, Listing *listings, size_t count)
{
    for (Listing *listing = listings; listing != listings + count; listing++) {
        listing->has_thread = pthread_create(&listing->thread, NULL, run_listing, listing) == 0;
        if (!listing->has_thread)
            run_listing(listing);
    }
    for (Listing *listing = listings; listing != listings + count; listing++)
        if (listing->has_thread)
            pthread_join(listing->thread, NULL);
    for (Listing *listing = listings; listing != listings + count; listing++) {
        if (listing->is_too_large)
            drop_kind(survey->inventory.store, &listing->target);
        survey_mark_unreadable(survey, listing->target.kind, listing->reply != REPLY_OK);
        if (listing->reply != REPLY_OK)
            survey_fail(survey, &listing->failure);
    }
}

static bool is_served(Survey *survey, const Listing *listing, Availability availability)
{
    if (availability == KIND_UNREADABLE) {
        survey_mark_unreadable(survey, listing->target.kind, true);
        survey_fail(survey, &listing->failure);
    }
    return availability == KIND_SERVED;
}

static Matches read_resources(Reading *reading)
{
    Survey *survey = reading->survey;
    const Catalog *catalog = survey->inventory.catalog;
    Listing *listings = xcalloc(catalog->count, sizeof *listings);
    size_t count = 0;
    for (size_t i = 0; i < catalog->count; i++) {
        Listing *listing = &listings[count];
        *listing = (Listing){.reading = reading, .operator_ = &catalog->operators[i]};
        count += is_served(survey, listing,
                           survey_resources_target(survey, listing->operator_, &listing->target,
                                                   &listing->failure));
    }
    run_listings(survey, listings, count);
    free(listings);
    Matches resources = {0};
    store_select(survey->inventory.store, (ObjectName){0}, &resources);
    return resources;
}

static void read_wants(Reading *reading)
{
    Listing *listings = xcalloc(reading->want_count, sizeof *listings);
    size_t count = 0;
    for (size_t i = 0; i < reading->want_count; i++) {
        const Want *want = &reading->wants[i];
        Listing *listing = &listings[count];
        *listing = (Listing){reading,
                             {want->api_version, want->kind, NULL, want->namespace, want->name,
                              NULL, want->metadata_only}};
        listing->may_be_held =
            catalog_find(reading->survey->inventory.catalog, want->api_version, want->kind);
        if (!is_served(reading->survey, listing,
                       survey_resolve(reading->survey, &listing->target, &listing->failure)))
            continue;
        /* It searches the store, so no other may add meanwhile. */
        if (listing->may_be_held)
            run_listings(reading->survey, listing, 1);
        else
            count++;
    }
    run_listings(reading->survey, listings, count);
    free(listings);
}

Matches survey_read(Survey *survey, const Table *only)
{
    Reading reading = {survey, only, PTHREAD_MUTEX_INITIALIZER,
                       sieve_new(survey->inventory.catalog)};
    store_free(survey->inventory.store);
    survey->inventory.store = store_new();
    show_progress("%sReading the cluster", survey->prefix);
    Matches resources = read_resources(&reading);
    read_wants(&reading);
    show_progress("%s", "");
    for (size_t i = 0; i < reading.want_count; i++) {
        free(reading.wants[i].api_version);
        free(reading.wants[i].kind);
        free(reading.wants[i].namespace);
        free(reading.wants[i].name);
    }
    free(reading.wants);
    free(reading.sieve);
    return resources;
}
