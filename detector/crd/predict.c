/*
 * Predicts what the API server does with one status write. It assumes that the object already
 * exists, and equals the given resource without its status.
 */
#include "base/document.h"
#include "crd/crd.h"

#include <stdlib.h>

enum { CANNOT_TELL = 0, HTTP_OK = 200, HTTP_NOT_FOUND = 404, HTTP_UNPROCESSABLE = 422 };

typedef struct {
    const json_t *crd;
    const json_t *resource;
} Arguments;

typedef struct {
    Pool *pool;
    const Crd *crd;
    const CrdVersion *version;
    const json_t *existing; /* The object before the write, as a client reads it. */
    const json_t *sent;     /* The request, once it is pruned and defaulted. */
    json_t *lost_status, *lost_elsewhere;
    bool status_embeds_resource;
} Write;

typedef struct {
    int code;
    const char *message;
    const json_t *stored; /* The whole object afterwards. */
    bool generation_bumped;
    const json_t *pruned; /* Paths, as the keys of a map. */
} Outcome;

static const json_t *status_of(const json_t *object)
{
    return json_object_get(object, "status");
}

static json_t *shallow_copy(Pool *pool, const json_t *object)
{
    const char *key;
    const json_t *value;
    json_t *copy = new_object(pool);
    EACH_FIELD (key, value, object)
        put(pool, copy, key, value);
    return copy;
}

static json_t *with_status(Pool *pool, const json_t *object, const json_t *status)
{
    json_t *copy = shallow_copy(pool, object);
    json_object_del(copy, "status");
    put(pool, copy, "status", status);
    return copy;
}

/* On its way to storage and back, an object is pruned and defaulted by the storage version. */
static json_t *store_and_read(const Write *write, const json_t *object, json_t *lost_status)
{
    if (crd_needs_webhook(write->crd, write->version))
        return NULL;
    Coercion storing = {write->pool, true, lost_status, write->lost_elsewhere};
    json_t *stored = schema_coerce(&storing, write->crd->storage->node, object);
    return schema_coerce(&(Coercion){write->pool}, write->version->node, stored);
}

static Write prepare(Pool *pool, const Crd *crd, const CrdVersion *version, const json_t *resource)
{
    Write write = {pool, crd, version, .lost_status = new_object(pool)};
    write.lost_elsewhere = new_object(pool);
    Coercion decoding = {pool, true, write.lost_status, write.lost_elsewhere};
    write.sent = schema_coerce(&decoding, version->node, resource);
    write.status_embeds_resource = decoding.status_embeds_resource;
    json_t *created =
        schema_coerce(&(Coercion){pool, true}, version->node, with_status(pool, resource, NULL));
    if (version->has_status_subresource)
        json_object_del(created, "status");
    write.existing = store_and_read(&write, created, NULL);
    return write;
}

static Outcome cannot_tell(Pool *pool, const char *cause, const json_t *pruned)
{
    return (Outcome){CANNOT_TELL, format_text(pool, "cannot tell: %s", cause), .pruned = pruned};
}

static Validity validate_status(const Write *write, const json_t *object)
{
    return schema_validate(write->pool, schema_of_key(write->version->schema, "status"),
                           status_of(object), &(Location){.key = "status"});
}

/* Whether the schema's root has keywords that could also constrain the status. */
static bool root_constrains_status(const json_t *schema)
{
    static const char *const keywords[] = {VALIDATION_RULES, "allOf", "anyOf", "oneOf", "not"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (field_of(schema, keywords[i]))
            return true;
    return false;
}

/*
 * Why the fields outside the status might get the write rejected although they do not change, or
 * NULL. Update validates the whole object, and only servers with validation ratcheting let an
 * unchanged invalid field pass.
 */
static const char *uncertainty_outside_status(const Write *write, const json_t *object,
                                              bool is_update)
{
    const json_t *schema = write->version->schema;
    json_t *whole = shallow_copy(write->pool, object);
    put(write->pool, whole, "metadata", new_object(write->pool));
    Validity validity = schema_validate(write->pool, schema, whole, NULL);
    if (validity.error && is_update)
        return format_text(write->pool, "%s, and only some servers excuse what has not changed",
                           validity.error);
    if (validity.uncertainty && root_constrains_status(schema))
        return validity.uncertainty;
    return validity.uncertainty_if_unchanged;
}

static const char *describe_success(const Write *write, const Outcome *outcome)
{
    const char *storage = write->crd->storage->name;
    size_t lost = json_object_size(outcome->pruned);
    if (lost > json_object_size(write->lost_status))
        return format_text(write->pool,
                           "the write succeeds, but the storage version %s prunes %s, with no "
                           "warning",
                           storage,
                           status_of(outcome->stored) ? "part of the status" : "the status");
    if (json_object_get(outcome->pruned, "status"))
        return "the write succeeds, but the whole status is pruned: the schema has no status";
    if (lost > 0)
        return "the write succeeds, but fields that the schema does not declare are pruned";
    return status_of(write->sent) ? "the status is stored" : "there is no status to store";
}

/* Validate and store the object that results from an Update or an UpdateStatus. */
static Outcome submit(const Write *write, const json_t *object, bool is_update)
{
    Pool *pool = write->pool;
    if (!write->existing)
        return cannot_tell(pool, "a conversion webhook decides what is stored", write->lost_status);
    if (write->status_embeds_resource)
        return cannot_tell(pool, "the status embeds a resource, whose metadata is not evaluated",
                           write->lost_status);
    Validity status = validate_status(write, object);
    if (status.error)
        return (Outcome){HTTP_UNPROCESSABLE,
                         format_text(pool, "the write is refused: %s", status.error),
                         write->existing, false, write->lost_status};
    const char *uncertainty = status.uncertainty
                                  ? status.uncertainty
                                  : uncertainty_outside_status(write, object, is_update);
    if (uncertainty)
        return cannot_tell(pool, uncertainty, write->lost_status);
    json_t *pruned = shallow_copy(pool, write->lost_status);
    /*
     * The server bumps the generation before the storage version prunes the object, so it can rise
     * even if the stored object does not change.
     */
    Outcome outcome = {HTTP_OK, NULL, store_and_read(write, object, pruned),
                       is_update && !same_json(object, write->existing), pruned};
    outcome.message = describe_success(write, &outcome);
    return outcome;
}

static Outcome update(const Write *write)
{
    if (!write->version->has_status_subresource)
        return submit(write, write->sent, true);
    Outcome outcome =
        submit(write, with_status(write->pool, write->sent, status_of(write->existing)), true);
    if (outcome.code == HTTP_OK)
        outcome.message = "the write succeeds, but the status is ignored: this version has the "
                          "status subresource, so call UpdateStatus";
    return outcome;
}

static Outcome update_status(const Write *write)
{
    if (!write->version->has_status_subresource)
        return (Outcome){HTTP_NOT_FOUND,
                         "the server says \"not found\" although the object exists: this version "
                         "has no status subresource, so call Update or add the subresource",
                         write->existing};
    return submit(write, with_status(write->pool, write->existing, status_of(write->sent)), false);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static json_t *sorted_keys(Pool *pool, const json_t *map)
{
    const char **keys = NEW_ARRAY(pool, const char *, json_object_size(map));
    size_t count = 0;
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, map)
        keys[count++] = key;
    qsort(keys, count, sizeof *keys, by_text);
    json_t *sorted = new_array(pool);
    for (size_t i = 0; i < count; i++)
        append(pool, sorted, new_text(pool, keys[i]));
    return sorted;
}

static json_t *outcome_json(Pool *pool, Outcome outcome)
{
    bool known = outcome.code != CANNOT_TELL;
    const json_t *status = status_of(outcome.stored);
    json_t *json = new_object(pool);
    put(pool, json, "code", known ? new_integer(pool, outcome.code) : json_null());
    put(pool, json, "storedStatus", status ? status : json_null());
    put(pool, json, "generationBumped",
        known ? json_boolean(outcome.generation_bumped) : json_null());
    put(pool, json, "pruned", sorted_keys(pool, outcome.pruned));
    put_text(pool, json, "message", outcome.message);
    return json;
}

static json_t *prediction(Pool *pool, Outcome by_update, Outcome by_update_status,
                          const json_t *lost_elsewhere)
{
    json_t *json = new_object(pool);
    put(pool, json, "update", outcome_json(pool, by_update));
    put(pool, json, "updateStatus", outcome_json(pool, by_update_status));
    put(pool, json, "prunedSpec", sorted_keys(pool, lost_elsewhere));
    return json;
}

/* The name of the version that the resource is written at. */
static const char *version_name(Part resource, const Crd *crd)
{
    const char *api_version = part_required_text(resource, "apiVersion");
    const char *kind = part_required_text(resource, "kind");
    if (!same_text(group_of(resource.pool, api_version), crd->group))
        part_fail(part_field(resource, "apiVersion"), "%s is not in the CRD's group, %s",
                  api_version, crd->group);
    if (!same_text(kind, crd->kind))
        part_fail(part_field(resource, "kind"), "the CRD defines %s, not %s", crd->kind, kind);
    return api_version + strlen(crd->group) + 1;
}

static json_t *predict(Pool *pool, const void *context)
{
    const Arguments *arguments = context;
    Crd crd = crd_read(pool, arguments->crd, "CRD");
    const char *name = version_name(part_root(pool, arguments->resource, "resource"), &crd);
    const CrdVersion *version = crd_version(&crd, name);
    if (!version || !version->served) {
        Outcome both = {HTTP_NOT_FOUND, format_text(pool, "version %s is not served", name)};
        return prediction(pool, both, both, NULL);
    }
    if (version->lacks_schema || crd.storage->lacks_schema) {
        Outcome both = cannot_tell(pool, "the CRD lacks a schema, so no server accepts it", NULL);
        return prediction(pool, both, both, NULL);
    }
    Write write = prepare(pool, &crd, version, arguments->resource);
    Outcome by_update = update(&write);
    return prediction(pool, by_update, update_status(&write), write.lost_elsewhere);
}

specdrift_status specdrift_status_predict(json_t **out, const json_t *crd, const json_t *resource,
                                          specdrift_error *error)
{
    return pool_run_json(out, predict, &(Arguments){crd, resource}, error);
}
