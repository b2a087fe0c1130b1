/*
 * Implements specdrift_probe_judge(). It records the fresh installation, checks the edited one
 * against that recording as an audit would, and words the result for the probe's report.
 */
#include "base/quantity.h"
#include "recording/recording.h"
#include "secrets/mask.h"

#define COMMON_NAMESPACE "sandbox"

typedef struct {
    const json_t *fresh;
    const json_t *edited;
    const json_t *twins;
    bool masked;
    const specdrift_options *options;
} ComparisonCall;

/* ---- Installations from different namespaces ---- */

/* Operators copy an object's uid, address or generated name into labels, variables and settings. */
static const json_t *without_identifiers(Pool *pool, const json_t *installation,
                                         const json_t *object)
{
    const char *address = text_at(object, "spec.clusterIP");
    const char *prefix = dig_text(object, "metadata.generateName");
    installation = replace_text(pool, installation, text_at(object, "metadata.uid"), "uid");
    if (!same_text(address, "None"))
        installation = replace_text(pool, installation, address, "(address)");
    if (prefix)
        installation = replace_text(pool, installation, text_at(object, "metadata.name"),
                                    format_text(pool, "%sgenerated", prefix));
    return installation;
}

/* Gives {"resource", "objects"} as they would be if every installation were in the same place. */
static const json_t *relocated(Pool *pool, const json_t *installation)
{
    const json_t *resource = dig(installation, "resource"), *object;
    const char *namespace =
        identity_require(pool, resource, "an installation's resource").namespace;
    if (!namespace)
        pool_fail(pool, "an installation's resource has no namespace");
    const json_t *moved = pack(pool, "{sOsO}", "resource", resource, "objects",
                               with_secrets_decoded(pool, dig(installation, "objects")));
    moved = without_identifiers(pool, moved, resource);
    EACH_ITEM (object, dig(installation, "objects"))
        moved = without_identifiers(pool, moved, object);
    return replace_text(pool, moved, namespace, COMMON_NAMESPACE);
}

static json_t *recording_of(Pool *pool, const ComparisonCall *call)
{
    RunPair *pairs = NEW_ARRAY(pool, RunPair, json_array_size(call->twins));
    const json_t *fresh = relocated(pool, call->fresh), *pair;
    EACH_ITEM (pair, call->twins)
        pairs[pair_index] = (RunPair){dig(relocated(pool, json_array_get(pair, 0)), "objects"),
                                      dig(relocated(pool, json_array_get(pair, 1)), "objects")};
    return record_single_run(pool, dig(fresh, "resource"), dig(fresh, "objects"), pairs,
                             json_array_size(call->twins));
}

/* All that the operator keeps in the namespace is the resource's, whatever its owners say. */
static json_t *owned_objects(Pool *pool, const json_t *installation)
{
    json_t *objects = new_array(pool), *object;
    json_t *owners =
        pack(pool, "[O]", identity_json(pool, identity_of(dig(installation, "resource"))));
    EACH_ITEM (object, dig(installation, "objects")) {
        put(pool, dig(object, "metadata"), "ownerReferences", owners);
        if (same_text(identity_of(object).namespace, COMMON_NAMESPACE) &&
            !dig(object, "metadata.deletionTimestamp"))
            append(pool, objects, object);
    }
    return objects;
}

/* ---- Showing a finding ---- */

typedef struct {
    Pool *pool;
    const json_t *recording;
    const json_t *claims; /* Those that the edited installation's StatefulSets have made. */
    const Masker *masker; /* NULL if secrets are to be shown. */
    json_t *json;
} Differences;

static const json_t *lines_not_in(Pool *pool, const json_t *text, const json_t *other)
{
    const json_t *lines = lines_of(pool, text), *others = lines_of(pool, other), *line;
    Text kept = {.pool = pool};
    EACH_ITEM (line, lines)
        if (!has_text_item(others, json_string_value(line)))
            text_add_listed(&kept, "\n", json_string_value(line));
    return new_text(pool, text_string(&kept));
}

/* Cuts out the words that the probe made up, such as "probe12a". */
static const char *without_made_up_words(Pool *pool, const char *text)
{
    Text rest = {.pool = pool};
    while (*text) {
        const char *number = starts_with(text, "probe") ? text + strlen("probe") : "";
        size_t digits = strspn(number, "0123456789");
        if (digits && is_letter(number[digits]))
            text = number + digits + 1;
        else
            text_add_bytes(&rest, text++, 1);
    }
    return text_string(&rest);
}

/* A value that we made up is no secret, even in a field that is named like one. */
static const json_t *masked(const Differences *result, const json_t *value)
{
    Pool *pool = result->pool;
    if (!result->masker || !value)
        return value;
    const char *rest = without_made_up_words(pool, encode_json(pool, pack(pool, "[O]", value)));
    const json_t *others = parse_json(pool, rest, strlen(rest), NULL);
    return others && mask_value(result->masker, others) == others
               ? value
               : mask_value(result->masker, value);
}

/* Of a text of many lines, only those that differ are shown. */
static json_t *shown_finding(const Differences *result, const Finding *finding)
{
    Pool *pool = result->pool;
    const json_t *expected = finding->expected, *actual = finding->actual;
    const json_t *recorded = recorded_text(pool, finding->place->desired);
    if (recorded && json_is_string(actual) &&
        (strchr(json_string_value(recorded), '\n') || strchr(json_string_value(actual), '\n'))) {
        const json_t *live = with_marked_lines(pool, actual, recorded);
        expected = lines_not_in(pool, recorded, live);
        actual = lines_not_in(pool, live, recorded);
    }
    bool is_hidden = result->masker && (place_inherited_flags(finding->place) & FIELD_SECRET);
    json_t *shown = pack(pool, "{ssss}", "type", finding_words[finding->type], "path",
                         place_path(pool, finding->place));
    if (finding->place->parent) {
        put(pool, shown, "expected",
            expected && is_hidden ? new_text(pool, MASK) : masked(result, expected));
        put(pool, shown, "actual",
            actual && is_hidden ? new_text(pool, MASK) : masked(result, actual));
    }
    return shown;
}

/* ---- Faults, and what is none ---- */

#define NEW_CLAIM_REASON "only a new claim could follow this edit, and that would lose its data"

static bool is_growth(const json_t *expected, const json_t *actual)
{
    Quantity wanted, there;
    return json_is_string(expected) && json_is_string(actual) &&
           quantity_parse(json_string_value(expected), &wanted) &&
           quantity_parse(json_string_value(actual), &there) && wanted > there;
}

/* Why the operator may not be to blame for a finding, or NULL. */
static const char *excuse_for(const Differences *result, Identity identity, const Finding *finding)
{
    const Place *place = finding->place;
    if (!place->parent && may_have_random_name(result->recording, identity))
        return RANDOM_NAME_REASON;
    if ((place_inherited_flags(place) & FIELD_IMMUTABLE_STORAGE) ||
        (place->shape->comparator == COMPARE_CLAIM_SIZE &&
         !is_growth(finding->expected, finding->actual)))
        return NEW_CLAIM_REASON;
    return NULL;
}

/* A difference that may yet be a fault is undecided. What could not be compared is unchecked. */
static void list_dismissed(const Differences *result, const char *list, Identity identity,
                           const char *path, const char *reason)
{
    append(result->pool, dig(result->json, list),
           pack(result->pool, "{ssssssss}", "kind", identity.kind, "name", identity.name, "path",
                path, "reason", reason));
}

static void list_notes(const Differences *result, Identity identity, Notes notes)
{
    static const char *const undecided[] = {ORDER_REASON, COUNTER_REASON, RANDOM_NAME_REASON,
                                            DATA_REASON, NULL};
    EACH_IN (note, notes)
        if (note->type == NOTE_UNCHECKED)
            list_dismissed(result, is_one_of(note->message, undecided) ? "undecided" : "unchecked",
                           identity, note->path, note->message);
}

/* The comparators match ports by key, as the server does. Yet some clients take the first one. */
static void check_port_order(const Differences *result, const Comparison *comparison)
{
    Value spec = value_select(result->pool, comparison->desired, "spec");
    Value ports = value_select(result->pool, spec, "ports");
    const json_t *first = json_array_get(dig(comparison->live, "spec.ports"), 0);
    if (!same_text(comparison->identity.kind, "Service") || comparison->finding_count || !first ||
        ports.kind != VALUE_LIST || !ports.count)
        return;
    Value port = value_select(result->pool, ports.items[0], "port");
    if (port.kind == VALUE_INT && port.integer != json_integer_value(dig(first, "port")))
        list_dismissed(result, "undecided", comparison->identity, "spec.ports", ORDER_REASON);
}

/* ---- The templates of claims, which the comparators take as a whole ---- */

#define TEMPLATES "spec.volumeClaimTemplates"
#define SIZE "spec.resources.requests.storage"

/* A template cannot change, so a careful operator enlarges the claims that were made from it. */
static bool has_claim_of_size(const Differences *result, const char *prefix, const json_t *size)
{
    const json_t *claim;
    EACH_ITEM (claim, result->claims)
        if (starts_with(text_at(claim, "metadata.name"), prefix) &&
            same_json(dig(claim, SIZE), size))
            return true;
    return false;
}

/* Tells whether any of these fields differs. Only a larger size can be had without a new claim. */
static bool compare_template(const Differences *result, Identity identity, const json_t *fresh,
                             const json_t *edited, json_t *findings)
{
    static const char *const fields[] = {SIZE,
                                         "spec.storageClassName",
                                         "spec.accessModes",
                                         "spec.volumeMode",
                                         "spec.selector",
                                         "metadata.labels",
                                         "metadata.annotations"};
    Pool *pool = result->pool;
    const char *name = text_at(fresh, "metadata.name");
    bool differs = false;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const json_t *expected = dig(fresh, fields[i]), *actual = dig(edited, fields[i]);
        const char *path = format_text(pool, TEMPLATES "[%s].%s", name, fields[i]);
        if (same_json(expected, actual))
            continue;
        differs = true;
        if (i || !is_growth(expected, actual))
            list_dismissed(result, "undecided", identity, path, NEW_CLAIM_REASON);
        else if (!has_claim_of_size(result, format_text(pool, "%s-%s-", name, identity.name),
                                    expected))
            append(pool, findings,
                   pack(pool, "{sssssOsO}", "type", "changed", "path", path, "expected", expected,
                        "actual", actual));
    }
    return differs;
}

static void compare_templates(const Differences *result, Identity identity, const Finding *finding,
                              json_t *findings)
{
    const json_t *fresh, *edited;
    bool is_explained = false;
    EACH_ITEM (fresh, finding->expected)
        EACH_ITEM (edited, finding->actual)
            if (same_json(dig(fresh, "metadata.name"), dig(edited, "metadata.name")))
                is_explained |= compare_template(result, identity, fresh, edited, findings);
    if (!is_explained || json_array_size(finding->expected) != json_array_size(finding->actual))
        list_dismissed(result, "undecided", identity, TEMPLATES, NEW_CLAIM_REASON);
}

/* ---- The result ---- */

static void add_object(const Differences *result, const Comparison *comparison)
{
    Pool *pool = result->pool;
    Identity identity = comparison->identity;
    const char *type = "stale";
    json_t *findings = new_array(pool);
    for (size_t i = 0; i < comparison->finding_count; i++) {
        const Finding *finding = comparison->findings[i];
        const char *excuse = excuse_for(result, identity, finding);
        if (path_is_within(place_path(pool, finding->place), TEMPLATES))
            compare_templates(result, identity, finding, findings);
        else if (excuse)
            list_dismissed(result, "undecided", identity, place_path(pool, finding->place), excuse);
        else
            append(pool, findings, shown_finding(result, finding));
        if (!finding->place->parent)
            type = comparison->live ? "leftover" : "missing";
    }
    list_notes(result, identity, comparison->notes);
    check_port_order(result, comparison);
    if (json_array_size(findings))
        append(pool, dig(result->json, "objects"),
               pack(pool, "{sssssssO}", "kind", identity.kind, "name", identity.name, "type", type,
                    "findings", findings));
}

static json_t *comparison_job(Pool *pool, const void *context)
{
    const ComparisonCall *call = context;
    const json_t *edited = relocated(pool, call->edited);
    RecordingCheck check = {recording_of(pool, call), dig(edited, "resource"),
                            owned_objects(pool, edited), dig(call->edited, "earlierSpecs")};
    specdrift_options options = *checked_options(pool, call->options);
    options.strict = options.complete = true;
    ReportBuilder *report = report_builder_new(pool, check.resource, &options);
    compare_with_recording(report, &check);

    Masker masker = masker_new(pool, report->context.secrets);
    Differences result = {pool, check.recording, dig(call->edited, "claims"),
                          call->masked ? &masker : NULL,
                          pack(pool, "{s[]s[]s[]}", "objects", "undecided", "unchecked")};
    for (size_t i = 0; i < report->count; i++)
        add_object(&result, report->comparisons[i]);
    return deep_copy(pool, result.json);
}

specdrift_status specdrift_probe_judge(json_t **out, const json_t *fresh, const json_t *edited,
                                       const json_t *twins, bool masked,
                                       const specdrift_options *options, specdrift_error *error)
{
    return pool_run_json(out, comparison_job,
                         &(ComparisonCall){fresh, edited, twins, masked, options}, error);
}
