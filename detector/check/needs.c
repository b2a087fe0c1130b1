/* Implements specdrift_needs(), which lists the objects to fetch for checking a resource. */
#include "check/check.h"

typedef struct {
    Pool *pool;
    json_t *list;
    json_t *seen; /* Has a key for each entry of the list. */
} Needs;

static void add_need(Needs *needs, Identity identity, const Address *address, const char *role)
{
    Pool *pool = needs->pool;
    const char *parts[] = {role, identity.api_version, identity.kind, identity.namespace,
                           identity.name};
    Text key = {.pool = pool};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        text_add_listed(&key, "\n", parts[i] ? parts[i] : "");
    if (json_object_get(needs->seen, text_string(&key)))
        return;
    put(pool, needs->seen, text_string(&key), json_true());
    json_t *json = identity_json(pool, identity);
    put_text(pool, json, "role", role);
    put(pool, json, "metadataOnly", address->metadata_only ? json_true() : NULL);
    append(pool, needs->list, json);
}

static void add_owned_kinds(Needs *needs, const specdrift_spec *spec, const char *namespace)
{
    for (size_t i = 0; i < spec->object_count; i++) {
        const Address *address = &spec->objects[i].address;
        Identity kind = {address->api_version, address->kind,
                         address->cluster_scoped ? NULL : namespace, NULL};
        /* With `owns`, the operator's objects cannot be told by their owner references. */
        if (has_text_item(spec->exhaustive, address->kind))
            add_need(needs, kind, address, spec->owns ? "derived" : "owned");
    }
}

/* The claims of a StatefulSet are compared with its templates, and have no owner reference to the
 * resource. */
static void add_claims(Needs *needs, const specdrift_spec *spec, const char *namespace)
{
    const json_t *object;
    EACH_ITEM (object, field_of(spec->document, "objects"))
        if (same_text(dig_text(object, "kind"), "StatefulSet") &&
            dig(object, "spec.volumeClaimTemplates"))
            add_need(needs, (Identity){"v1", "PersistentVolumeClaim", namespace}, &(Address){0},
                     "input");
}

static void add_every_kind(Needs *needs, const specdrift_spec *spec)
{
    for (size_t i = 0; i < spec->object_count + spec->input_count; i++) {
        bool is_input = i >= spec->object_count;
        const Address *address =
            is_input ? &spec->inputs[i - spec->object_count].address : &spec->objects[i].address;
        Identity kind = {address->api_version, address->kind,
                         address->cluster_scoped || address->namespace ? NULL : spec->namespace};
        add_need(needs, kind, address, is_input ? "input" : "derived");
    }
}

/* A name may depend on an object that is not fetched yet. Then all of its kind are needed. */
static void add_named(Needs *needs, Derivation *derivation)
{
    const specdrift_spec *spec = derivation->spec;
    DerivedObjects objects = derive_objects(derivation);
    for (size_t i = 0; i < objects.count; i++)
        add_need(needs, objects.items[i].identity, &objects.items[i].template->address, "derived");
    for (size_t i = 0; i < spec->input_count; i++) {
        const Address *address = &spec->inputs[i].address;
        Value name;
        Identity identity = derivation_locate(derivation, address, NULL, &name);
        if (identity.name || !address->name || name.kind == VALUE_UNKNOWN)
            add_need(needs, identity, address, "input");
    }
}

static json_t *needs_job(Pool *pool, const void *context)
{
    const CheckInput *input = context;
    const specdrift_spec *spec = input->spec;
    Needs needs = {pool, new_array(pool), new_object(pool)};
    if (!spec)
        pool_fail(pool, "there is no spec");
    if (!input->resource) {
        add_every_kind(&needs, spec);
        add_claims(&needs, spec, spec->namespace);
        return needs.list;
    }
    /* No input has been fetched yet, so none can be taken to be missing. */
    specdrift_options options = *checked_options(pool, input->options);
    options.complete = false;
    Derivation *derivation = derivation_start(pool, spec, input->resource, NULL, &options);
    /* The release is not known yet either, so the names of each one are needed. */
    for (size_t i = 0; i == 0 || (i < spec->releases.count && derivation->has_read_release); i++) {
        derivation_assume_release(derivation, i);
        add_named(&needs, derivation);
    }
    add_owned_kinds(&needs, spec, derivation->namespace);
    add_claims(&needs, spec, derivation->namespace);
    return needs.list;
}

specdrift_status specdrift_needs(json_t **out, const specdrift_spec *spec, const json_t *resource,
                                 const specdrift_options *options, specdrift_error *error)
{
    return pool_run_json(out, needs_job, &(CheckInput){spec, resource, NULL, options}, error);
}
