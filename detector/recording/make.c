/* Turns the fresh runs of an operator into a recording. */
#include "base/base64_text.h"
#include "base/document.h"
#include "recording/recording.h"
#include "secrets/by_name.h"

typedef struct {
    const json_t *resource;
    const json_t *trials;
    bool masked;
} MakeCall;

/* A shorter random text could be part of another by chance. */
enum { SHORTEST_RANDOM_TEXT = 8 };

typedef struct {
    Pool *pool;
    const json_t *asked; /* What the resource holds is no accident of a run. */
    const char *asked_text;
    const char *namespace;
    json_t *unchecked_kinds;
    json_t *managers;
    json_t *unchecked_objects;
} Draft;

static Draft draft_for(Pool *pool, const json_t *resource)
{
    const char *namespace = identity_require(pool, resource, "the resource").namespace;
    const json_t *asked = users_parts(pool, resource);
    return (Draft){pool,           asked,           encode_json(pool, asked),
                   namespace,      new_array(pool), new_array(pool),
                   new_array(pool)};
}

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
static void drop_allocations(const Draft *draft, json_t *spec)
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
            !strstr(draft->asked_text, encode_json(draft->pool, dig(port, "nodePort"))))
            json_object_del(port, "nodePort");
}

static json_t *content_of(const Draft *draft, const json_t *object)
{
    Pool *pool = draft->pool;
    json_t *metadata = new_object(pool);
    json_t *content = pack(pool, "{sOsOsO}", "apiVersion", dig(object, "apiVersion"), "kind",
                           dig(object, "kind"), "metadata", metadata);
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, dig(object, "metadata"))
        if (is_one_of(key, (const char *[]){"name", "namespace", "labels", "annotations", NULL}))
            put(pool, metadata, key, deep_copy(pool, value));
    EACH_FIELD (key, value, object)
        if (is_content_key(key))
            put(pool, content, key, deep_copy(pool, value));
    json_object_del(dig(metadata, "annotations"), LAST_APPLIED);
    if (is_core(object, "Service"))
        drop_allocations(draft, dig(content, "spec"));
    return content;
}

/* Two runs on one day agree on the date, so it is marked to the end of its time. */
static json_t *with_dates_marked(const Draft *draft, const json_t *string)
{
    const char *text = json_string_value(string);
    Text marked = {.pool = draft->pool};
    for (const char *date; (date = find_date(text));) {
        size_t length = strspn(date, "0123456789-:.+TZ_");
        const char *time = copy_bytes(draft->pool, date, length);
        text_add_bytes(&marked, text, (size_t)(date - text));
        text_add(&marked, strstr(draft->asked_text, time) ? time : HISTORY);
        text = date + length;
    }
    if (!marked.bytes)
        return (json_t *)string;
    text_add(&marked, text);
    return new_text(draft->pool, text_string(&marked));
}

static json_t *with_history_marked(const Draft *draft, const json_t *part, const char *parent_key)
{
    if (json_is_string(part))
        return same_text(parent_key, "name") || same_text(parent_key, "image")
                   ? (json_t *)part
                   : with_dates_marked(draft, part);
    if (!json_is_object(part) && !json_is_array(part))
        return (json_t *)part;
    Pool *pool = draft->pool;
    json_t *copy = json_is_array(part) ? new_array(pool) : new_object(pool);
    bool is_metadata = same_text(parent_key, "labels") || same_text(parent_key, "annotations");
    const char *key;
    const json_t *child;
    EACH_FIELD (key, child, part)
        if (is_metadata && is_history_name(key) &&
            !comes_from_resource(pool, draft->asked, key, text_of_json(pool, child), ""))
            put_text(pool, copy, key, HISTORY);
        else
            put(pool, copy, key, with_history_marked(draft, child, key));
    EACH_ITEM (child, part)
        append(pool, copy, with_history_marked(draft, child, NULL));
    return copy;
}

/* ---- All objects ---- */

static const json_t *twin_of(const json_t *object, const json_t *others)
{
    return find_matching(others, identity_of(object));
}

static void learn_managers(const Draft *draft, const json_t *object)
{
    const json_t *entry;
    EACH_ITEM (entry, dig(object, "metadata.managedFields"))
        if (!dig(entry, "subresource") && !starts_with(text_at(entry, "manager"), "specdrift"))
            add_once(draft->pool, draft->managers, dig_text(entry, "manager"));
}

/* An object outside a resource's namespace may be shared by many resources. */
static bool is_recorded(const Draft *draft, const json_t *object, const json_t *others)
{
    Identity identity = identity_require(draft->pool, object, "a run's object");
    if (is_history_kind(identity.kind) || dig(object, "metadata.deletionTimestamp"))
        return false;
    bool is_comparable = twin_of(object, others) &&
                         (!draft->namespace || same_text(identity.namespace, draft->namespace));
    if (!is_comparable) {
        add_once(draft->pool, draft->unchecked_kinds, identity.kind);
        append(draft->pool, draft->unchecked_objects, identity_json(draft->pool, identity));
    }
    return is_comparable;
}

/* The content of each object that the other run has too. */
static json_t *contents_of(const Draft *draft, const json_t *objects, const json_t *others)
{
    json_t *contents = new_array(draft->pool);
    const json_t *object;
    EACH_ITEM (object, objects) {
        if (is_recorded(draft, object, others)) {
            learn_managers(draft, object);
            append(draft->pool, contents, content_of(draft, object));
        }
    }
    return contents;
}

json_t *with_secrets_decoded(Pool *pool, const json_t *objects)
{
    json_t *copies = new_array(pool), *value;
    const json_t *object;
    const char *key;
    EACH_ITEM (object, objects) {
        json_t *copy = deep_copy(pool, object);
        EACH_FIELD (key, value, is_core(object, "Secret") ? dig(object, "data") : NULL)
            if (json_is_string(value))
                put_text(
                    pool, dig(copy, "data"), key,
                    decode_base64_text(pool, json_string_value(value), json_string_length(value)));
        append(pool, copies, copy);
    }
    return copies;
}

/*
 * Marks each word that a Secret holds under a key whose value differs within the pair. Other
 * objects repeat such a password, as in a URL, and what stands around it can then still be
 * compared.
 */
static json_t *with_passwords_marked(const Draft *draft, const json_t *objects, RunPair pair)
{
    const json_t *marked = objects, *object, *value;
    const char *key;
    EACH_ITEM (object, objects) {
        EACH_FIELD (key, value, is_core(object, "Secret") ? dig(object, "data") : NULL) {
            const json_t *first = field_of(dig(twin_of(object, pair.first), "data"), key);
            const json_t *second = field_of(dig(twin_of(object, pair.second), "data"), key);
            const char *text = text_of_json(draft->pool, value);
            if (first && second && !same_json(first, second) &&
                strlen(text) >= SHORTEST_RANDOM_TEXT && !strpbrk(text, " \n") &&
                !strstr(draft->asked_text, text))
                marked = replace_text(draft->pool, marked, text, VARIES);
        }
    }
    return (json_t *)marked;
}

/* The data of the pair's Secrets must be decoded. */
static json_t *merged_objects(const Draft *draft, RunPair pair)
{
    const json_t *first =
        with_passwords_marked(draft, contents_of(draft, pair.first, pair.second), pair);
    const json_t *second =
        with_passwords_marked(draft, contents_of(draft, pair.second, pair.first), pair);
    json_t *objects = new_array(draft->pool);
    const json_t *object;
    EACH_ITEM (object, first)
        append(draft->pool, objects,
               merge_runs(draft->pool, object, twin_of(object, second), NULL));
    return objects;
}

/* ---- A single run ---- */

/* `counterpart` is what a pair of runs of another spec agreed on at the same place. */
static const json_t *with_marks_of(const json_t *part, const json_t *counterpart, void *context)
{
    const Draft *draft = context;
    if (!same_text(json_string_value(counterpart), VARIES))
        return with_marked_lines(draft->pool, part, counterpart);
    return strstr(draft->asked_text, encode_json(draft->pool, part)) && json_string_length(part)
               ? part
               : counterpart;
}

json_t *record_single_run(Pool *pool, const json_t *resource, const json_t *objects,
                          const RunPair *pairs, size_t pair_count)
{
    Draft draft = draft_for(pool, resource);
    const json_t *recorded = contents_of(&draft, objects, objects);
    for (size_t i = 0; i < pair_count; i++)
        recorded = with_parts_changed(pool, with_passwords_marked(&draft, recorded, pairs[i]),
                                      merged_objects(&draft, pairs[i]), with_marks_of, &draft);
    return pack(pool, "{s{sbsOsO}sO}", "sandbox", "hadEnvironment", true, "uncheckedKinds",
                draft.unchecked_kinds, "uncheckedObjects", draft.unchecked_objects, "objects",
                with_history_marked(&draft, recorded, NULL));
}

/* ---- Two runs ---- */

static void mark_secret_data(Pool *pool, const json_t *objects)
{
    const json_t *object, *value;
    const char *key;
    EACH_ITEM (object, objects)
        EACH_FIELD (key, value, is_core(object, "Secret") ? dig(object, "data") : NULL)
            put_text(pool, dig(object, "data"), key, SECRET);
}

/* `marked` are the objects of a masked recording, or NULL. */
static const char *saved_fingerprint(Pool *pool, const json_t *object, const json_t *marked)
{
    return marked ? fingerprint_without_secrets(pool, object, marked)
                  : fingerprint_of(pool, object);
}

static bool has_secrets(Pool *pool, const json_t *object, const json_t *marked)
{
    return !same_text(saved_fingerprint(pool, object, marked), fingerprint_of(pool, object));
}

/* The second is of the resource with the defaults that the server and the operator filled in. */
static json_t *fingerprints_of(Pool *pool, const MakeCall *call, const json_t *marked)
{
    const json_t *runs = dig(call->trials, "runs");
    json_t *fingerprints = pack(pool, "[s]", saved_fingerprint(pool, call->resource, marked));
    const json_t *filled = dig(json_array_get(runs, 0), "resource");
    if (!dig(call->trials, "withoutScrambling") &&
        same_text(fingerprint_of(pool, filled),
                  fingerprint_of(pool, dig(json_array_get(runs, 1), "resource"))))
        add_once(pool, fingerprints, saved_fingerprint(pool, filled, marked));
    return fingerprints;
}

/*
 * A claim's spec is filled in by the cluster. A Secret has no fingerprint, but if the operator had
 * its data, its resourceVersion tells when that has changed.
 */
static json_t *inputs_of(Pool *pool, const MakeCall *call, const json_t *marked)
{
    json_t *inputs = new_array(pool);
    const json_t *object;
    EACH_ITEM (object, dig(call->trials, "inputs")) {
        Identity identity = identity_require(pool, object, "an input");
        const json_t *real = twin_of(object, dig(call->trials, "secrets"));
        if (same_text(identity.namespace, identity_of(call->resource).namespace))
            identity.namespace = NULL;
        json_t *input = identity_json(pool, identity);
        if (is_core(object, "ConfigMap") || !same_text(identity.api_version, "v1"))
            put_text(pool, input, "fingerprint", saved_fingerprint(pool, object, marked));
        put_text(pool, input, "resourceVersion", dig_text(real, "metadata.resourceVersion"));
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

/* The values of the operator's variables that stand in the objects, and so are no secret. */
static json_t *repeated_variables(Pool *pool, const json_t *environment, const json_t *objects)
{
    const char *all_objects = encode_json(pool, objects), *name;
    json_t *repeated = new_array(pool);
    const json_t *value;
    EACH_FIELD (name, value, environment)
        if (json_string_length(value) && strstr(all_objects, json_string_value(value)) &&
            !is_secret_variable(span_of(name), span_of(json_string_value(value))))
            add_once(pool, repeated, json_string_value(value));
    return repeated;
}

static json_t *sandbox_of(const Draft *draft, const MakeCall *call, const json_t *objects)
{
    Pool *pool = draft->pool;
    bool had_environment = json_is_true(dig(call->trials, "hadEnvironment"));
    json_t *sandbox = pack(pool, "{sb}", "hadEnvironment", had_environment);
    if (!had_environment)
        put_unless_empty(pool, sandbox, "givenValues",
                         repeated_variables(pool, dig(call->trials, "environment"), objects));
    put_unless_empty(pool, sandbox, "managers", draft->managers);
    const json_t *marked = call->masked ? objects : NULL;
    put_unless_empty(pool, sandbox, "inputs", inputs_of(pool, call, marked));
    /* The fingerprint misses a change of a secret, but the generation of the resource does not. */
    if (has_secrets(pool, call->resource, marked) && dig(call->resource, "metadata.generation")) {
        put(pool, sandbox, "uid", deep_copy(pool, dig(call->resource, "metadata.uid")));
        put(pool, sandbox, "generation",
            deep_copy(pool, dig(call->resource, "metadata.generation")));
    }
    put_unless_empty(pool, sandbox, "lacked", deep_copy(pool, dig(call->trials, "lacked")));
    put_unless_empty(pool, sandbox, "unread", deep_copy(pool, dig(call->trials, "unread")));
    put_unless_empty(pool, sandbox, "sought", deep_copy(pool, dig(call->trials, "sought")));
    put_text(pool, sandbox, "placeholderFor", dig_text(call->trials, "placeholderFor"));
    put_unless_empty(pool, sandbox, "uncheckedKinds", draft->unchecked_kinds);
    put_unless_empty(pool, sandbox, "repeated", repeated_metadata(pool, call->resource, objects));
    note_progress(pool, sandbox, call->resource,
                  dig(json_array_get(dig(call->trials, "runs"), 0), "resource"),
                  json_is_true(dig(call->trials, "readPods")));
    /* The write that failed may have ended the operator's pass, whatever its status says. */
    if (dig_text(call->trials, "lackedKind")) {
        put_text(pool, sandbox, "lackedKind", dig_text(call->trials, "lackedKind"));
        put_text(pool, sandbox, "waitedFor", "kind");
    }
    return sandbox;
}

static json_t *masked_objects(const Draft *draft, const MakeCall *call, const json_t *objects,
                              const json_t *derived)
{
    Pool *pool = draft->pool;
    json_t *given = new_array(pool);
    const json_t *input;
    append(pool, given, dig(call->trials, "environment"));
    json_t *none = new_array(pool);
    bool is_given_secrets = false;
    EACH_ITEM (input, dig(call->trials, "inputs")) {
        if (!is_core(input, "Secret")) {
            append(pool, given, input);
            is_given_secrets |= has_secrets(pool, input, none);
        }
    }
    json_t *marked = with_secrets_marked(pool, objects, call->resource, derived, given);
    return is_given_secrets || has_secrets(pool, call->resource, marked)
               ? with_digests_marked(pool, marked, draft->asked_text)
               : marked;
}

static json_t *without_secret_data(const Draft *draft, const MakeCall *call, const json_t *merged,
                                   RunPair pair)
{
    if (!json_array_size(dig(call->trials, "secrets")) && !dig(call->trials, "withoutScrambling"))
        return (json_t *)merged;
    const json_t *all =
        with_secret_data_withheld(draft->pool, merged, pair, call->resource, call->trials);
    json_t *named = new_array(draft->pool);
    const json_t *object;
    EACH_ITEM (object, all)
        if (same_text(identity_of(object).name, SECRET))
            add_once(draft->pool, draft->unchecked_kinds, identity_of(object).kind);
        else
            append(draft->pool, named, object);
    return named;
}

static json_t *make_job(Pool *pool, const void *context)
{
    const MakeCall *call = context;
    Identity identity = identity_require(pool, call->resource, "the resource");
    const json_t *runs =
        part_as_list(part_field(part_root(pool, call->trials, "trials"), "runs")).json;
    if (json_array_size(runs) != 2)
        pool_fail(pool, "a recording is made from two runs");
    Draft draft = draft_for(pool, call->resource);
    const json_t *first = dig(json_array_get(runs, 0), "objects");
    RunPair pair = {with_secrets_decoded(pool, first),
                    with_secrets_decoded(pool, dig(json_array_get(runs, 1), "objects"))};
    const json_t *objects = with_history_marked(
        &draft, without_secret_data(&draft, call, merged_objects(&draft, pair), pair), NULL);
    mark_secret_data(pool, objects);
    if (call->masked)
        objects = masked_objects(&draft, call, objects, first);
    return pack(pool, "{sisOsOsOsOsOsb}", "specdrift", RECORDING_FORMAT, "resource",
                identity_json(pool, identity), "operator", recorded_operator(pool, call->trials),
                "fingerprints", fingerprints_of(pool, call, call->masked ? objects : NULL),
                "sandbox", sandbox_of(&draft, call, objects), "objects", objects, "end", true);
}

specdrift_status specdrift_recording_make(json_t **out, const json_t *resource,
                                          const json_t *trials, bool masked, specdrift_error *error)
{
    return pool_run_json(out, make_job, &(MakeCall){resource, trials, masked}, error);
}
