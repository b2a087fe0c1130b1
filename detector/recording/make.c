/* Implements specdrift_recording_make(), which turns two fresh runs into a recording. */
#include "base/document.h"
#include "probe/installation.h"
#include "recording/marks.h"
#include "recording/recording.h"

typedef struct {
    const json_t *resource;
    const json_t *trials;
    bool masked;
} MakeCall;

typedef struct {
    Pool *pool;
    const char *asked; /* The resource as JSON text. What it holds is no accident of a run. */
    const char *namespace;
    json_t *unchecked_kinds;
    json_t *managers;
    json_t *secrets;
} Maker;

static void add_once(Pool *pool, json_t *texts, const char *text)
{
    if (text && !has_text_item(texts, text))
        append(pool, texts, new_text(pool, text));
}

/* ---- One object ---- */

static bool is_core(const json_t *object, const char *kind)
{
    return same_text(dig_text(object, "apiVersion"), "v1") &&
           same_text(dig_text(object, "kind"), kind);
}

/* The server chose these, and the user's may be set up otherwise. */
static void drop_allocations(const Maker *maker, json_t *spec)
{
    json_t *port;
    if (!same_text(dig_text(spec, "clusterIP"), "None"))
        json_object_del(spec, "clusterIP");
    if (same_text(dig_text(spec, "ipFamilyPolicy"), "SingleStack"))
        json_object_del(spec, "ipFamilyPolicy");
    json_object_del(spec, "clusterIPs");
    json_object_del(spec, "ipFamilies");
    json_object_del(spec, "healthCheckNodePort");
    EACH_ITEM (port, dig(spec, "ports"))
        if (dig(port, "nodePort") &&
            !strstr(maker->asked, encode_json(maker->pool, dig(port, "nodePort"))))
            json_object_del(port, "nodePort");
}

static json_t *content_of(const Maker *maker, const json_t *object)
{
    Pool *pool = maker->pool;
    json_t *metadata = new_object(pool);
    json_t *content = pack(pool, "{sOsOsO}", "apiVersion", dig(object, "apiVersion"), "kind",
                           dig(object, "kind"), "metadata", metadata);
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, dig(object, "metadata"))
        if (is_one_of(key, (const char *[]){"name", "namespace", "labels", "annotations", NULL}))
            put(pool, metadata, key, deep_copy(pool, value));
    EACH_FIELD (key, value, object)
        if (!field_of(content, key) && !same_text(key, "status"))
            put(pool, content, key, deep_copy(pool, value));
    json_object_del(dig(metadata, "annotations"), LAST_APPLIED);
    if (is_core(object, "Service"))
        drop_allocations(maker, dig(content, "spec"));
    EACH_FIELD (key, value, is_core(object, "Secret") ? dig(object, "data") : NULL)
        put_text(pool, dig(content, "data"), key, SECRET);
    return content;
}

/* Two runs on one day agree on the date, so it is marked to the end of its time. */
static json_t *with_dates_marked(const Maker *maker, const json_t *string)
{
    const char *text = json_string_value(string);
    Text marked = {.pool = maker->pool};
    for (const char *date; (date = find_date(text));) {
        size_t length = strspn(date, "0123456789-:.+TZ_");
        const char *time = copy_bytes(maker->pool, date, length);
        text_add_bytes(&marked, text, (size_t)(date - text));
        text_add(&marked, strstr(maker->asked, time) ? time : HISTORY);
        text = date + length;
    }
    if (!marked.bytes)
        return (json_t *)string;
    text_add(&marked, text);
    return new_text(maker->pool, text_string(&marked));
}

static json_t *with_history_marked(const Maker *maker, const json_t *part, const char *parent_key)
{
    if (json_is_string(part))
        return same_text(parent_key, "name") || same_text(parent_key, "image")
                   ? (json_t *)part
                   : with_dates_marked(maker, part);
    if (!json_is_object(part) && !json_is_array(part))
        return (json_t *)part;
    Pool *pool = maker->pool;
    json_t *copy = json_is_array(part) ? new_array(pool) : new_object(pool);
    bool is_metadata = same_text(parent_key, "labels") || same_text(parent_key, "annotations");
    const char *key;
    const json_t *child;
    EACH_FIELD (key, child, part)
        if (is_metadata && is_bookkeeping_name(pool, key) && !strstr(maker->asked, key))
            put_text(pool, copy, key, HISTORY);
        else
            put(pool, copy, key, with_history_marked(maker, child, key));
    EACH_ITEM (child, part)
        append(pool, copy, with_history_marked(maker, child, NULL));
    return copy;
}

/* ---- All objects ---- */

static const json_t *twin_of(const json_t *object, const json_t *others)
{
    const json_t *other;
    EACH_ITEM (other, others)
        if (identity_matches(identity_of(object), other))
            return other;
    return NULL;
}

static void learn_managers(const Maker *maker, const json_t *object)
{
    const json_t *entry;
    EACH_ITEM (entry, dig(object, "metadata.managedFields"))
        if (!dig(entry, "subresource") &&
            !starts_with(dig_text_or_empty(entry, "manager"), "specdrift"))
            add_once(maker->pool, maker->managers, dig_text(entry, "manager"));
}

/* An object outside the namespace may be shared by many resources. */
static bool is_recorded(const Maker *maker, const json_t *object, const json_t *others)
{
    Identity identity = identity_require(maker->pool, object, "a run's object");
    if (is_history_kind(identity.kind) || dig(object, "metadata.deletionTimestamp"))
        return false;
    bool is_comparable = twin_of(object, others) && same_text(identity.namespace, maker->namespace);
    if (!is_comparable)
        add_once(maker->pool, maker->unchecked_kinds, identity.kind);
    return is_comparable;
}

static json_t *merged_objects(const Maker *maker, const json_t *first, const json_t *second)
{
    Pool *pool = maker->pool;
    json_t *objects = new_array(pool);
    const json_t *object;
    EACH_ITEM (object, second)
        is_recorded(maker, object, first);
    EACH_ITEM (object, first) {
        if (!is_recorded(maker, object, second))
            continue;
        learn_managers(maker, object);
        append(pool, maker->secrets, is_core(object, "Secret") ? object : NULL);
        const json_t *merged =
            merge_runs(pool, content_of(maker, object), content_of(maker, twin_of(object, second)));
        append(pool, objects, with_history_marked(maker, merged, NULL));
    }
    return objects;
}

/* ---- The recording ---- */

/* The second is of the resource with the defaults that the server and the operator filled in. */
static json_t *fingerprints_of(Pool *pool, const json_t *resource, const json_t *runs)
{
    json_t *fingerprints = pack(pool, "[s]", fingerprint_of(pool, resource));
    const char *filled = fingerprint_of(pool, dig(json_array_get(runs, 0), "resource"));
    if (same_text(filled, fingerprint_of(pool, dig(json_array_get(runs, 1), "resource"))))
        add_once(pool, fingerprints, filled);
    return fingerprints;
}

/* A Secret in the sandbox held placeholders, and a claim's spec is filled in by the cluster. */
static json_t *inputs_of(Pool *pool, const json_t *given)
{
    json_t *inputs = new_array(pool);
    const json_t *object;
    EACH_ITEM (object, given) {
        Identity identity = identity_require(pool, object, "an input");
        identity.namespace = NULL;
        json_t *input = identity_json(pool, identity);
        if (is_core(object, "ConfigMap") || !same_text(identity.api_version, "v1"))
            put_text(pool, input, "fingerprint", fingerprint_of(pool, object));
        append(pool, inputs, input);
    }
    return inputs;
}

static void put_unless_empty(Pool *pool, json_t *map, const char *key, const json_t *list)
{
    put(pool, map, key, json_array_size(list) ? list : NULL);
}

/* The resource's labels and annotations whose values stand in the objects, and so are no secret. */
static json_t *repeated_metadata(Pool *pool, const json_t *resource, const json_t *objects)
{
    const char *all_objects = encode_json(pool, objects), *key;
    json_t *repeated = new_array(pool);
    const json_t *value;
    for (const char *const *map = (const char *[]){"labels", "annotations", NULL}; *map; map++)
        EACH_FIELD (key, value, field_of(dig(resource, "metadata"), *map))
            if (json_is_string(value) && strstr(all_objects, encode_json(pool, value)))
                append(pool, repeated,
                       pack(pool, "{sssssO}", "in", *map, "key", key, "value", value));
    return repeated;
}

static json_t *sandbox_of(const Maker *maker, const MakeCall *call, const json_t *objects)
{
    Pool *pool = maker->pool;
    json_t *sandbox =
        pack(pool, "{sb}", "hadEnvironment", json_is_true(dig(call->trials, "hadEnvironment")));
    put_unless_empty(pool, sandbox, "managers", maker->managers);
    put_unless_empty(pool, sandbox, "inputs", inputs_of(pool, dig(call->trials, "inputs")));
    put_unless_empty(pool, sandbox, "lacked", deep_copy(pool, dig(call->trials, "lacked")));
    put_unless_empty(pool, sandbox, "uncheckedKinds", maker->unchecked_kinds);
    put_unless_empty(pool, sandbox, "repeated", repeated_metadata(pool, call->resource, objects));
    note_progress(pool, sandbox, call->resource,
                  dig(json_array_get(dig(call->trials, "runs"), 0), "resource"),
                  json_is_true(dig(call->trials, "readPods")));
    return sandbox;
}

static json_t *make_job(Pool *pool, const void *context)
{
    const MakeCall *call = context;
    Identity identity = identity_require(pool, call->resource, "the resource");
    const json_t *runs =
        part_as_list(part_field(part_root(pool, call->trials, "trials"), "runs")).json;
    if (json_array_size(runs) != 2)
        pool_fail(pool, "a recording is made from two runs");
    const json_t *asked =
        pack(pool, "[O?O?O?]", dig(call->resource, "spec"), dig(call->resource, "metadata.labels"),
             dig(call->resource, "metadata.annotations"));
    Maker maker = {pool,
                   encode_json(pool, asked),
                   identity.namespace,
                   new_array(pool),
                   new_array(pool),
                   new_array(pool)};
    const json_t *objects = merged_objects(&maker, dig(json_array_get(runs, 0), "objects"),
                                           dig(json_array_get(runs, 1), "objects"));
    if (call->masked)
        objects = with_secrets_marked(pool, objects, call->resource, maker.secrets,
                                      dig(call->trials, "environment"));
    return pack(pool, "{sisOsOsOsO}", "specdrift", 1, "resource", identity_json(pool, identity),
                "fingerprints", fingerprints_of(pool, call->resource, runs), "sandbox",
                sandbox_of(&maker, call, objects), "objects", objects);
}

specdrift_status specdrift_recording_make(json_t **out, const json_t *resource,
                                          const json_t *trials, bool masked, specdrift_error *error)
{
    return pool_run_json(out, make_job, &(MakeCall){resource, trials, masked}, error);
}
