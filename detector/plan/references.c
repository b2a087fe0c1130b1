/* Orders the steps of objects that name one another, as a pod names its Secrets. */
#include "plan/references.h"

/* The fields that name another object: with a string, a map that has a `name`, or a list of maps.
 */
static const struct {
    const char *field;
    const char *kind;
} naming_fields[] = {
    {"claimName", "PersistentVolumeClaim"},
    {"configMap", "ConfigMap"},
    {"configMapKeyRef", "ConfigMap"},
    {"configMapRef", "ConfigMap"},
    {"secret", "Secret"},
    {"secretName", "Secret"},
    {"secretKeyRef", "Secret"},
    {"secretRef", "Secret"},
    {"nodePublishSecretRef", "Secret"},
    {"imagePullSecrets", "Secret"},
    {"serviceAccountName", "ServiceAccount"},
    {"service", "Service"},
    {"to", "Service"},
    {"alternateBackends", "Service"},
};

/* A reference is {"kind", "name", "in"}, where "in" is the map that holds the name. */
static void add_reference(Pool *pool, json_t *references, const char *kind, const json_t *holder,
                          const json_t *value)
{
    const json_t *name = json_is_string(value) ? value : field_of(value, "name");
    if (json_is_string(name))
        append(pool, references,
               pack(pool, "{sssOsO}", "kind", kind, "name", name, "in",
                    name == value ? holder : value));
    const json_t *item;
    EACH_ITEM (item, value)
        add_reference(pool, references, kind, holder, item);
}

/* A claim template may ask for a copy of another claim. */
static bool names_claim_to_copy(const char *key, const json_t *source)
{
    return is_one_of(key, (const char *[]){"dataSource", "dataSourceRef", NULL}) &&
           same_text(dig_text(source, "kind"), "PersistentVolumeClaim") &&
           !dig(source, "namespace");
}

static void collect_references(Pool *pool, json_t *references, const json_t *json)
{
    /* The keys of these maps are the user's own, and may look like naming fields. */
    static const char *const free_maps[] = {"metadata",         "matchLabels", "nodeSelector",
                                            "volumeAttributes", "options",     NULL};
    const char *key;
    const json_t *child;
    EACH_FIELD (key, child, json) {
        if (is_one_of(key, free_maps))
            continue;
        if (names_claim_to_copy(key, child))
            add_reference(pool, references, "PersistentVolumeClaim", json, child);
        for (size_t i = 0; i < COUNT_OF(naming_fields); i++)
            if (same_text(key, naming_fields[i].field))
                add_reference(pool, references, naming_fields[i].kind, json, child);
        collect_references(pool, references, child);
    }
    EACH_ITEM (child, json)
        collect_references(pool, references, child);
}

static const json_t *references_in(Pool *pool, const json_t *object)
{
    json_t *references = new_array(pool);
    collect_references(pool, references, field_of(object, "spec"));
    return references;
}

static const json_t *references_before(Step *step)
{
    if (!step->references_before)
        step->references_before = references_in(step->comparison->pool, step_before(step));
    return step->references_before;
}

static const json_t *references_after(Step *step)
{
    if (!step->references_after)
        step->references_after = references_in(step->comparison->pool, step_after(step));
    return step->references_after;
}

json_t *names_referred_to(Step *step)
{
    Pool *pool = step->comparison->pool;
    json_t *names = new_array(pool);
    const json_t *both[] = {references_before(step), references_after(step)}, *reference;
    for (size_t i = 0; i < COUNT_OF(both); i++)
        EACH_ITEM (reference, both[i])
            append(pool, names, field_of(reference, "name"));
    return names;
}

bool names_other_objects(const Step *step)
{
    return step_is_for_workload(step) || step_is_for(step, "Ingress") || step_is_for(step, "Route");
}

static bool can_name(const Step *user, const Step *used)
{
    bool is_user = names_other_objects(user);
    for (size_t i = 0; is_user && i < COUNT_OF(naming_fields); i++)
        if (step_is_for(used, naming_fields[i].kind))
            return true;
    return false;
}

static bool refers_to(const json_t *reference, const Step *step)
{
    return same_text(dig_text(reference, "name"), step->comparison->identity.name) &&
           step_is_for(step, dig_text(reference, "kind"));
}

static bool any_refers_to(const json_t *references, const Step *step)
{
    const json_t *reference;
    EACH_ITEM (reference, references)
        if (refers_to(reference, step))
            return true;
    return false;
}

static bool has_key(const json_t *object, const char *key)
{
    return field_of(field_of(object, "data"), key) ||
           field_of(field_of(object, "binaryData"), key) ||
           field_of(field_of(object, "stringData"), key);
}

/* Two states of an object that others name. */
typedef struct {
    const json_t *from;
    const json_t *to;
} Change;

/* `selection` has one `key` of a ConfigMap or a Secret, or `items` that each have one. */
static bool brings_key(Change change, const json_t *selection)
{
    const char *key = dig_text(selection, "key");
    const json_t *item;
    EACH_ITEM (item, field_of(selection, "items"))
        if (brings_key(change, item))
            return true;
    return key && !has_key(change.from, key) && has_key(change.to, key);
}

static bool has_port(const json_t *service, const char *field, const json_t *value)
{
    const json_t *port;
    EACH_ITEM (port, dig(service, "spec.ports"))
        if (value && same_json(field_of(port, field), value))
            return true;
    return false;
}

static bool brings_port(Change change, const char *field, const json_t *value)
{
    return !has_port(change.from, field, value) && has_port(change.to, field, value);
}

static bool brings_what_is_named(Change change, Step *user, const json_t *reference)
{
    /* An Ingress gives a Service's port beside its name. A Route gives one for all its Services. */
    const json_t *of_route = dig(step_after(user), "spec.port.targetPort");
    return (!change.from && change.to) || brings_key(change, field_of(reference, "in")) ||
           brings_port(change, "port", dig(reference, "in.port.number")) ||
           brings_port(change, "name", dig(reference, "in.port.name")) ||
           brings_port(change, json_is_string(of_route) ? "name" : "targetPort", of_route);
}

static bool comes_to_rely_on(Step *user, const json_t *reference)
{
    /* Running pods outlive what they have mounted, but new ones cannot start without it. */
    if (step_changes_pods(user) && !json_is_true(dig(reference, "in.optional")))
        return true;
    const json_t *old;
    EACH_ITEM (old, references_before(user))
        if (same_json(old, reference))
            return !same_json(dig(step_before(user), "spec.port"),
                              dig(step_after(user), "spec.port"));
    return true;
}

void wait_for_what_is_named(Step *user, Step *used)
{
    if (!can_name(user, used))
        return;
    const json_t *reference;
    EACH_ITEM (reference, references_after(user)) {
        if (!refers_to(reference, used) || !comes_to_rely_on(user, reference))
            continue;
        if (brings_what_is_named((Change){step_after(used), step_desired(used)}, user, reference))
            step_withhold(user,
                          format_text(user->comparison->pool,
                                      "it relies on %s, which no step repairs", step_label(used)));
        else if (used->action == ACTION_CREATE ||
                 brings_what_is_named((Change){step_before(used), step_after(used)}, user,
                                      reference))
            step_wait_for(user, used);
    }
}

void wait_until_unused(Step *deletion, Step *user)
{
    if (!can_name(user, deletion))
        return;
    if (any_refers_to(references_after(user), deletion))
        step_withhold(deletion, format_text(user->comparison->pool, "%s would still use it",
                                            step_label(user)));
    else if (any_refers_to(references_before(user), deletion))
        step_wait_for(deletion, user);
}

void keep_keys_in_use(Step *used, Step *user)
{
    Change undone = {step_after(used), step_before(used)};
    const json_t *references = user->withheld ? references_before(user) : references_after(user),
                 *reference;
    EACH_ITEM (reference, references)
        if (refers_to(reference, used) && !json_is_true(dig(reference, "in.optional")) &&
            brings_key(undone, field_of(reference, "in")))
            step_withhold(used, format_text(user->comparison->pool,
                                            "it removes a key that %s would still use",
                                            step_label(user)));
}

static bool needs_key(Pool *pool, const json_t *user, Identity holder, const char *key)
{
    Change adding = {NULL, pack(pool, "{s{ss}}", "data", key, "")};
    const json_t *references = references_in(pool, user), *reference;
    EACH_ITEM (reference, references)
        if (same_text(dig_text(reference, "kind"), holder.kind) &&
            same_text(dig_text(reference, "name"), holder.name) &&
            brings_key(adding, field_of(reference, "in")))
            return true;
    return false;
}

void keep_keys_of_waiting_users(Comparison *comparison, const json_t *users)
{
    Pool *pool = comparison->pool;
    const json_t *user;
    EACH_ITEM (user, users)
        for (size_t i = 0; i < comparison->finding_count; i++) {
            Finding *finding = comparison->findings[i];
            const char *key = finding->type == FINDING_EXTRA ? finding->place->key : NULL;
            if (key && needs_key(pool, user, comparison->identity, key))
                withhold(
                    finding, REMEDY_MANUAL,
                    format_text(pool,
                                "the %s %s still uses it; compare again once the rest is repaired",
                                identity_of(user).kind, identity_of(user).name));
        }
}

/* ---- What the pods name outside the plan ---- */

static bool is_required(const json_t *reference)
{
    static const char *const kinds[] = {"Secret", "ConfigMap", "PersistentVolumeClaim", NULL};
    return is_one_of(dig_text(reference, "kind"), kinds) && *dig_text(reference, "name") &&
           !json_is_true(dig(reference, "in.optional"));
}

static json_t *entry_for(const json_t *entries, Identity object)
{
    json_t *entry;
    EACH_ITEM (entry, entries)
        if (same_text(dig_text(entry, "kind"), object.kind) &&
            same_text(dig_text(entry, "name"), object.name))
            return entry;
    return NULL;
}

static void add_selected_keys(Pool *pool, json_t *keys, const json_t *selection)
{
    const char *key = dig_text(selection, "key");
    if (key && !has_text_item(keys, key))
        append(pool, keys, new_text(pool, key));
    const json_t *item;
    EACH_ITEM (item, field_of(selection, "items"))
        add_selected_keys(pool, keys, item);
}

/* One {"kind", "name", "keys"} for each object that pods cannot start without. */
static const json_t *required_among(Pool *pool, const json_t *references)
{
    json_t *required = new_array(pool);
    const json_t *reference;
    EACH_ITEM (reference, references) {
        if (!is_required(reference))
            continue;
        Identity object = {.kind = dig_text(reference, "kind"),
                           .name = dig_text(reference, "name")};
        json_t *entry = entry_for(required, object);
        if (!entry) {
            entry = pack(pool, "{sssss[]}", "kind", object.kind, "name", object.name, "keys");
            append(pool, required, entry);
        }
        add_selected_keys(pool, field_of(entry, "keys"), field_of(reference, "in"));
    }
    return required;
}

/* The keys of `entry` that neither its earlier form, `old`, nor the object `holder` has. */
static json_t *keys_to_verify(Pool *pool, const json_t *entry, const json_t *old,
                              const json_t *holder)
{
    json_t *keys = new_array(pool);
    const json_t *key;
    EACH_ITEM (key, field_of(entry, "keys"))
        if (!has_text_item(field_of(old, "keys"), json_string_value(key)) &&
            !has_key(holder, json_string_value(key)))
            append(pool, keys, key);
    return keys;
}

static Step *step_named(const Step *user, Identity object, Step *steps, size_t count)
{
    for (Step *step = steps; step < steps + count; step++)
        if (step_is_for(step, object.kind) && share_namespace(user, step) &&
            same_text(step->comparison->identity.name, object.name))
            return step;
    return NULL;
}

static const json_t *given_object(const Step *user, Identity object)
{
    const json_t *live;
    EACH_ITEM (live, user->comparison->context->live_objects)
        if (identity_matches(object, live) && !dig(live, "metadata.deletionTimestamp"))
            return live;
    return NULL;
}

static void withhold_for(Step *user, Identity object, const char *reason)
{
    step_withhold(user,
                  format_text(user->comparison->pool, "it would point pods at the %s %s, which %s",
                              object.kind, object.name, reason));
}

/* The entry of `reliesOn` for what the given objects leave open; NULL if they leave nothing. */
static json_t *require_object(Step *user, Identity object, const json_t *entry, const json_t *old,
                              Step *own)
{
    Pool *pool = user->comparison->pool;
    const json_t *holder = given_object(user, object);
    if (holder && own && step_has_patch(own))
        holder = step_after(own);
    json_t *keys = keys_to_verify(pool, entry, old, holder);
    const char *key = json_string_value(json_array_get(keys, 0));
    if (!key && (holder || old))
        return NULL;
    /* An object that shows no data at all may have been read as metadata only. */
    if (dig(holder, "data") || dig(holder, "binaryData") || dig(holder, "stringData")) {
        withhold_for(user, object, format_text(pool, "has no key %s", key));
        return NULL;
    }
    const json_t *unavailable = entry_for(user->comparison->context->options->unavailable, object);
    const char *reason = dig_text(unavailable, "reason");
    if (unavailable)
        withhold_for(user, object, reason ? reason : "does not exist");
    json_t *relied_on = identity_json(pool, object);
    put(pool, relied_on, "keys", key ? keys : NULL);
    return relied_on;
}

void require_what_pods_name(Step *user, Step *steps, size_t count)
{
    Pool *pool = user->comparison->pool;
    const json_t *before = required_among(pool, references_before(user));
    const json_t *after = required_among(pool, references_after(user));
    json_t *relied_on = new_array(pool);
    const json_t *entry;
    EACH_ITEM (entry, after) {
        Identity object = {"v1", dig_text(entry, "kind"), user->comparison->identity.namespace,
                           dig_text(entry, "name")};
        const json_t *old = entry_for(before, object);
        if (same_json(old, entry))
            continue;
        /* An object that a step creates is not there yet either, but the pods wait for that step.
         */
        Step *own = step_named(user, object, steps, count);
        if (!own || own->action != ACTION_CREATE)
            append(pool, relied_on, require_object(user, object, entry, old, own));
    }
    user->relies_on = json_array_size(relied_on) ? relied_on : NULL;
}
