/* Implements specdrift_probe_judge(), which holds an edited installation against a fresh one. */
#include "base/object.h"
#include "base/quantity.h"
#include "check/check.h"
#include "probe/fields.h"
#include "probe/installation.h"
#include "secrets/mask.h"

typedef struct {
    const json_t *fresh;
    const json_t *edited;
    const json_t *twins;
    bool masked;
    const specdrift_options *options;
} JudgeCall;

typedef struct {
    Pool *pool;
    Variation variation;
    json_t *fresh; /* Both are by "Kind/name". */
    json_t *edited;
    json_t *objects;
    json_t *undecided;
    const Masker *masker; /* NULL if secrets are to be shown. */
} Judge;

/*
 * The comparators take a Secret's data for base64, in which line breaks mean nothing. Ours is
 * decoded, so it passes through them with other characters in their place.
 */
static json_t *disguise_line_breaks(Pool *pool, const json_t *data)
{
    return replace_text(pool, replace_text(pool, data, "\n", "\x1e"), "\r", "\x1f");
}

static json_t *restore_line_breaks(Pool *pool, const json_t *finding)
{
    return replace_text(pool, replace_text(pool, finding, "\x1e", "\n"), "\x1f", "\r");
}

/* ---- Differences that are no fault ---- */

#define DIGITS "0123456789"

/* In the form, 0 stands for any digit. */
static bool starts_with_form(const char *text, const char *form)
{
    for (; *form; form++, text++)
        if (*form == '0' ? !is_digit(*text) : *form != *text)
            return false;
    return true;
}

/* A time of day in any text, or the seconds since 1970 with perhaps their fractions. */
static bool is_time_stamp(const char *text)
{
    size_t digits = strspn(text, DIGITS);
    if (digits >= 10 && digits % 3 == 1 && strchr("12", *text) && strchr(".", text[digits]))
        return true;
    while (*text && !starts_with_form(text, "00:00:00"))
        text++;
    return *text;
}

static const char *live_text(const json_t *finding)
{
    const char *text = dig_text(finding, "actual");
    return text ? text : dig_text_or_empty(finding, "actual.value");
}

/* `part` is the end of the finding's path, or NULL. A value that we made up is no history. */
static bool is_named_like_history(Pool *pool, const json_t *finding, const char *part)
{
    static const char *const words[] = {"hash",       "checksum",    "restart",        "revision",
                                        "generation", "lastapplied", "resourceversion"};
    const char *name = part ? plain_name(pool, part) : "";
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strstr(name, words[i]))
            return !strstr(encode_json(pool, finding), "probe");
    return false;
}

static bool is_history_variable(Pool *pool, const json_t *finding)
{
    return same_text(dig_text(finding, "type"), "changed") &&
           is_named_like_history(pool, finding, strstr(dig_text(finding, "path"), ".env["));
}

/* Operators keep hashes, times and counters to know when to restart pods. They record history. */
static bool is_bookkeeping(Pool *pool, const json_t *finding)
{
    enum { SHORTEST_DIGEST = 8 };
    const char *path = dig_text(finding, "path"), *text = live_text(finding);
    const char *in_metadata = strstr(path, "metadata.labels");
    in_metadata = in_metadata ? in_metadata : strstr(path, "metadata.annotations");
    if (starts_with_form(text, "0000-00-00"))
        return true;
    if (in_metadata)
        return is_time_stamp(text) || is_named_like_history(pool, finding, in_metadata);
    /* PASSWORD_HASH may well hold an algorithm that a user chose, and AUTO_RESTART a switch. */
    return is_history_variable(pool, finding) && strlen(text) >= SHORTEST_DIGEST &&
           strpbrk(text, DIGITS);
}

static bool is_growth(const json_t *finding)
{
    Quantity wanted, there;
    return quantity_parse(dig_text_or_empty(finding, "expected"), &wanted) &&
           quantity_parse(dig_text_or_empty(finding, "actual"), &there) && wanted > there;
}

/* Why a difference may be meant, or NULL if it is a fault. */
static const char *doubt_about(const Judge *judge, const char *kind, const json_t *finding)
{
    const char *path = dig_text(finding, "path");
    bool is_claim = same_text(kind, "PersistentVolumeClaim");
    if (!*path && field_of(judge->variation.kinds, kind))
        return "objects of this kind get another name in each run";
    if (!*path && same_text(dig_text(finding, "type"), "extra") &&
        (is_claim || same_text(kind, "Secret")))
        return "it stays, which may be meant, since it holds data";
    if ((is_claim && starts_with(path, "spec.") && !is_growth(finding)) ||
        starts_with(path, "spec.volumeClaimTemplates"))
        return "only a new claim could follow this edit, and that would lose its data";
    if (is_history_variable(judge->pool, finding) && is_digit(*live_text(finding)))
        return "it may be a counter, with which the operator restarts its pods";
    if (differs_only_in_order(judge->pool, dig(finding, "expected"), dig(finding, "actual")))
        return "only the order or the spacing differs";
    return NULL;
}

/* ---- Findings ---- */

static json_t *lines_not_in(Pool *pool, const json_t *text, const json_t *other)
{
    const json_t *lines = lines_of(pool, text), *others = lines_of(pool, other), *line;
    Text kept = {.pool = pool};
    EACH_ITEM (line, lines)
        if (!has_text_item(others, json_string_value(line)))
            text_add_listed(&kept, "\n", json_string_value(line));
    return new_text(pool, text_string(&kept));
}

static const char *without_markers(Pool *pool, const char *text)
{
    Text rest = {.pool = pool};
    while (*text) {
        size_t digits = starts_with(text, "probe") ? strspn(text + 5, DIGITS) : 0;
        if (digits && is_letter(text[5 + digits]))
            text += 5 + digits + 1;
        else
            text_add_bytes(&rest, text++, 1);
    }
    return text_string(&rest);
}

/* A value that we made up is no secret, even in a field that is named like one. */
static const json_t *masked(const Judge *judge, const json_t *value)
{
    Pool *pool = judge->pool;
    if (!judge->masker || !value)
        return value;
    const char *rest = without_markers(pool, encode_json(pool, pack(pool, "[O]", value)));
    const json_t *others = parse_json(pool, rest, strlen(rest), NULL);
    return others && mask_value(judge->masker, others) == others ? value
                                                                 : mask_value(judge->masker, value);
}

/* One side of a finding. Of a text of many lines, only those that differ are shown. */
static const json_t *presented(const Judge *judge, bool is_secret, const json_t *value,
                               const json_t *other)
{
    if (value && is_secret && judge->masker)
        return new_text(judge->pool, MASK);
    bool is_long =
        json_is_string(value) && json_is_string(other) &&
        (strchr(json_string_value(value), '\n') || strchr(json_string_value(other), '\n'));
    return masked(judge, is_long ? lines_not_in(judge->pool, value, other) : value);
}

static json_t *present_finding(const Judge *judge, const char *kind, const json_t *finding)
{
    Pool *pool = judge->pool;
    const char *path = dig_text(finding, "path");
    const json_t *expected = dig(finding, "expected"), *actual = dig(finding, "actual");
    json_t *shown = pack(pool, "{sOss}", "type", dig(finding, "type"), "path", path);
    bool is_secret = same_text(kind, "Secret") && starts_with(path, "data");
    if (*path) {
        put(pool, shown, "expected", presented(judge, is_secret, expected, actual));
        put(pool, shown, "actual", presented(judge, is_secret, actual, expected));
    }
    return shown;
}

static void add_doubt(Judge *judge, const json_t *entry, const char *path, const char *reason)
{
    append(judge->pool, judge->undecided,
           pack(judge->pool, "{sOsOssss}", "kind", dig(entry, "kind"), "name", dig(entry, "name"),
                "path", path, "reason", reason));
}

/* The comparators match ports by key, as the server does. Yet some clients take the first one. */
static void check_port_order(Judge *judge, const json_t *entry)
{
    const char *label = format_text(judge->pool, "Service/%s", dig_text(entry, "name"));
    const json_t *fresh = dig(field_of(judge->fresh, label), "spec.ports");
    const json_t *edited = dig(field_of(judge->edited, label), "spec.ports");
    if (same_text(dig_text(entry, "kind"), "Service") && !same_json(fresh, edited) &&
        differs_only_in_order(judge->pool, fresh, edited))
        add_doubt(judge, entry, "spec.ports", "only the order differs");
}

static void judge_object(Judge *judge, const json_t *entry)
{
    Pool *pool = judge->pool;
    const char *kind = dig_text(entry, "kind");
    const char *type = "stale";
    json_t *findings = new_array(pool);
    const json_t *finding;
    EACH_ITEM (finding, dig(entry, "findings")) {
        if (same_text(kind, "Secret"))
            finding = restore_line_breaks(pool, finding);
        const char *doubt = doubt_about(judge, kind, finding);
        if (is_bookkeeping(pool, finding))
            continue;
        if (doubt) {
            add_doubt(judge, entry, dig_text(finding, "path"), doubt);
            continue;
        }
        append(pool, findings, present_finding(judge, kind, finding));
        if (!*dig_text(finding, "path"))
            type = same_text(dig_text(finding, "type"), "extra") ? "leftover" : "missing";
    }
    check_port_order(judge, entry);
    if (json_array_size(findings))
        append(pool, judge->objects,
               pack(pool, "{sssOsssO}", "kind", kind, "name", dig(entry, "name"), "type", type,
                    "findings", findings));
}

/* ---- Comparing ---- */

/* All that the operator wrote counts as the resource's, whatever its owner references say. */
static json_t *as_owned_list(Pool *pool, const json_t *objects, const json_t *owner)
{
    json_t *list = new_array(pool);
    json_t *references = pack(pool, "[{sOsOsO}]", "apiVersion", dig(owner, "apiVersion"), "kind",
                              dig(owner, "kind"), "name", dig(owner, "metadata.name"));
    const char *label;
    json_t *object;
    EACH_FIELD (label, object, objects) {
        put(pool, dig(object, "metadata"), "ownerReferences", references);
        if (starts_with(label, "Secret/"))
            put(pool, object, "data", disguise_line_breaks(pool, dig(object, "data")));
        append(pool, list, object);
    }
    return list;
}

static ReportBuilder *compare_installations(Judge *judge, const JudgeCall *call)
{
    Pool *pool = judge->pool;
    const json_t *resource = dig(call->edited, "resource");
    json_t *owner = pack(pool, "{sOsOs{sOss}}", "apiVersion", dig(resource, "apiVersion"), "kind",
                         dig(resource, "kind"), "metadata", "name", dig(resource, "metadata.name"),
                         "namespace", ANY_NAMESPACE);
    put(pool, dig(owner, "metadata"), "annotations", dig(resource, "metadata.annotations"));
    specdrift_options *options = NEW(pool, specdrift_options);
    *options = *checked_options(pool, call->options);
    options->strict = true;
    return compare_sets(pool, &(SetInput){.owner = owner,
                                          .desired = as_owned_list(pool, judge->fresh, owner),
                                          .live = as_owned_list(pool, judge->edited, owner),
                                          .options = options});
}

static json_t *judge_job(Pool *pool, const void *context)
{
    const JudgeCall *call = context;
    Judge judge = {pool, variation_new(pool), .objects = new_array(pool),
                   .undecided = new_array(pool)};
    const json_t *pair, *entry;
    EACH_ITEM (pair, call->twins)
        variation_learn(&judge.variation, installation_objects(pool, json_array_get(pair, 0)),
                        installation_objects(pool, json_array_get(pair, 1)));
    judge.fresh = variation_hide(&judge.variation, installation_objects(pool, call->fresh));
    judge.edited = variation_hide(&judge.variation, installation_objects(pool, call->edited));
    const ReportBuilder *report = compare_installations(&judge, call);
    Masker masker = masker_new(pool, report->context.secrets);
    judge.masker = call->masked ? &masker : NULL;
    EACH_ITEM (entry, dig(report->json, "objects"))
        judge_object(&judge, entry);
    return pack(pool, "{sOsO}", "objects", judge.objects, "undecided", judge.undecided);
}

specdrift_status specdrift_probe_judge(json_t **out, const json_t *fresh, const json_t *edited,
                                       const json_t *twins, bool masked,
                                       const specdrift_options *options, specdrift_error *error)
{
    return pool_run_json(out, judge_job, &(JudgeCall){fresh, edited, twins, masked, options},
                         error);
}
