/* Writes SARIF 2.1.0, with which a pull request shows each finding beside the field behind it. */
#include "report/formats.h"
#include "report/locations.h"
#include "report/plan_totals.h"
#include "specdrift.h"
#include "support/terminal.h"

#include <ctype.h>
#include <unistd.h>

/* To find a field's line its file is read again. Later results point at their object's start. */
enum { MOST_FIELDS_LOCATED = 500 };

static const struct {
    const char *id, *level, *description;
} rules[] = {
    {"missing", "error", "Something that the resource asks for is missing."},
    {"changed", "error", "A value differs from what the resource asks for."},
    {"extra", "error", "Something is there that the resource does not ask for."},
    {"blocked", "error", "The operator refuses the resource."},
    {"error", "error", "The resource or one of its objects is malformed."},
    {"ignored", "warning", "The resource sets a field that the operator never acts on."},
    {"unhealthy", "warning", "One of the resource's objects is not ready."},
    {"unchecked", "note", "Some or all of the resource's objects could not be compared."},
    {"skipped", "note", "The operator is paused or busy, or the resource is being deleted."},
    {"planned", "note", "The edit changes one of the resource's objects."},
    {"possible", "warning", "The edit may change something that cannot be checked."},
    {"risk", "warning", "The edit or the upgrade puts data, a field or a host at risk."},
};

typedef struct {
    json_t *locations;
    json_t *results;
    const Report *report;
    const ReportStyle *style;
    char *first_input; /* May be NULL. */
} SarifLog;

/* A code host knows files by their path in the repository, which is taken to start here. */
static json_t *uri_of(const char *path)
{
    char *here = getcwd(NULL, 0);
    if (here && starts_with(path, here) && path[strlen(here)] == '/')
        path += strlen(here) + 1;
    free(here);
    while (starts_with(path, "./"))
        path += strlen("./");
    Buffer uri = {0};
    buffer_add_text(&uri, *path == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        buffer_printf(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    json_t *json = json_string(uri.bytes);
    buffer_free(&uri);
    return json;
}

/* For a folder, its Kustomization or else the first file that has an object. */
static char *first_input_of(Words inputs, const json_t *locations)
{
    for (size_t i = 0; i < inputs.count; i++) {
        char *path = xprintf("%s/kustomization.yaml", inputs.items[i]);
        if (access(path, F_OK) == 0)
            return path;
        free(path);
    }
    const json_t *first = json_object_iter_value(json_object_iter((json_t *)locations));
    return first ? xstrdup(text_at(first, "file")) : NULL;
}

/* GitHub refuses a result with no file, so an object that is in none gets a path of its names. */
static json_t *physical_location(const SarifLog *sarif, Identity subject, Location at)
{
    const char *namespace = subject.namespace;
    char *names =
        xprintf("cluster/%s%s%s/%s", namespace, *namespace ? "/" : "", subject.kind, subject.name);
    const char *stand_in = sarif->first_input ? sarif->first_input : names;
    json_t *location =
        json_pack("{s{so} s{si}}", "artifactLocation", "uri", uri_of(at.file ? at.file : stand_in),
                  "region", "startLine", at.file ? at.line : 1);
    free(names);
    return location;
}

static json_t *locations_for(const SarifLog *sarif, Identity subject, const char *field)
{
    bool has_time = json_array_size(sarif->results) < MOST_FIELDS_LOCATED;
    Location at = location_of(sarif->locations, subject, has_time ? field : "");
    json_t *physical = physical_location(sarif, subject, at);
    char *label = label_in_context(&(Report){subject, .context = sarif->report->context});
    json_t *locations =
        json_pack("[{so s[{ss so ss}]}]", "physicalLocation", physical, "logicalLocations", "name",
                  subject.name, "fullyQualifiedName", json_of_text(label), "kind", "resource");
    free(label);
    return locations;
}

/* In a SARIF message, [text](address) would become a link, and braces a placeholder. */
static json_t *message_of(const char *text)
{
    Buffer escaped = {0};
    buffer_add_text(&escaped, "");
    for (; *text; text++) {
        if (*text == ']' && text[1] == '(')
            buffer_add_text(&escaped, "\\");
        if (*text == '{' || *text == '}')
            buffer_add(&escaped, text, 1);
        buffer_add(&escaped, text, 1);
    }
    json_t *message = json_pack("{so}", "text", json_of_text(escaped.bytes));
    buffer_free(&escaped);
    return message;
}

/* Returns the result, which the log owns. */
static json_t *add_result(const SarifLog *sarif, const char *rule, const char *field,
                          const char *message)
{
    size_t index = 0;
    while (index + 1 < COUNT_OF(rules) && !same_text(rules[index].id, rule))
        index++;
    char *label = label_in_context(sarif->report);
    char *text = xprintf("%s: %s", label, message);
    json_t *result = json_pack("{ss ss so so}", "ruleId", rule, "level", rules[index].level,
                               "message", message_of(text), "locations",
                               locations_for(sarif, sarif->report->identity, field));
    json_array_append_new(sarif->results, result);
    free(text);
    free(label);
    return result;
}

static char *change_sentence(const ReportObject *object, const ReportFinding *finding)
{
    char *fate = fate_of_object(object);
    const char *path = finding->path;
    char *sentence = xprintf("%s %s %s The edit %s %s.", object->identity.kind,
                             object->identity.name, fate, verb_of(finding), *path ? path : "it");
    free(fate);
    return sentence;
}

static void add_possible_changes(const SarifLog *sarif, Identity holder, PossibleChanges changes)
{
    EACH_IN (change, changes) {
        const char *cause = json_string_value(json_array_get(change->because, 0));
        char *because = because_of(change->because);
        char *message = xprintf("%s %s may change%s%s%s%s", holder.kind, holder.name,
                                *change->path ? " in " : "", change->path,
                                *because ? ", because of " : "", because);
        add_result(sarif, "possible", cause ? cause : "", message);
        free(message);
        free(because);
    }
}

/* What a plan has besides findings. */
static void add_rest_of_plan(const SarifLog *sarif)
{
    const Report *report = sarif->report;
    add_possible_changes(sarif, report->identity, report->may_change);
    EACH_IN (effect, report->effects)
        add_result(sarif, "risk", effect->path,
                   *effect->message ? effect->message : effect_words[effect->type]);
    EACH_IN (each, report->objects) {
        PlanTotals totals = plan_totals_of_object(each);
        char *fate = fate_of_object(each);
        char *message = xprintf("%s %s %s", each->identity.kind, each->identity.name, fate);
        add_possible_changes(sarif, each->identity, each->may_change);
        if (totals.may_restart || (totals.changes && !each->findings.count))
            add_result(sarif,
                       totals.losses    ? "risk"
                       : totals.changes ? "planned"
                                        : "possible",
                       "", message);
        free(message);
        free(fate);
    }
}

/* With no spec, as in diff, the file holds the desired object itself. */
static void add_finding(const SarifLog *sarif, const ReportObject *object,
                        const ReportFinding *finding)
{
    const char *cause = json_string_value(json_array_get(finding->because, 0));
    bool is_itself = same_text(object->identity.kind, sarif->report->identity.kind) &&
                     same_text(object->identity.name, sarif->report->identity.name);
    bool is_planned = sarif->style->is_plan && !finding->is_existing && !finding->is_never_made;
    char *message =
        is_planned ? change_sentence(object, finding) : finding_sentence(object, finding);
    const char *planned = finding->is_destructive ? "risk" : "planned";
    json_t *result = add_result(sarif, is_planned ? planned : finding_words[finding->type],
                                is_itself ? finding->path
                                : cause   ? cause
                                          : "",
                                message);
    if (sarif->style->is_plan && !is_planned)
        json_object_set_new(result, "level",
                            json_string(finding->is_existing ? "note" : "warning"));
    if (!is_itself && location_of(sarif->locations, object->identity, "").file)
        json_object_set_new(result, "relatedLocations",
                            locations_for(sarif, object->identity, finding->path));
    free(message);
}

static void add_resource(const SarifLog *sarif, const Counts *counts)
{
    const char *verdict = verdict_words[sarif->report->verdict], *reason = sarif->report->reason;
    if (!counts->in_sync && !counts->drifted)
        add_result(sarif, verdict, "", *reason ? reason : verdict);
    EACH_IN (note, sarif->report->notes) {
        const char *path = note->path, *why = note->message;
        char *message = xprintf("%s is ignored%s%s", path, *why ? ": " : "", why);
        if (note->type == NOTE_IGNORED)
            add_result(sarif, "ignored", path, message);
        free(message);
    }
    EACH_IN (object, sarif->report->objects)
        EACH_IN (finding, object->findings)
            add_finding(sarif, object, finding);
}

/* These are common and no drift, so they are shown only if they can fail the run. */
static void add_causes_of_failure(const SarifLog *sarif, const Counts *counts,
                                  const ReportStyle *style)
{
    char *message =
        xprintf("%zu place%s could not be checked", counts->unchecked, plural_s(counts->unchecked));
    if (style->shows_unchecked && counts->unchecked && !counts->not_compared)
        add_result(sarif, "unchecked", "", message);
    if (style->shows_health && counts->unhealthy)
        add_result(sarif, "unhealthy", "", health_words[sarif->report->health.level]);
    free(message);
}

static json_t *tool(void)
{
    json_t *described = json_array();
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        json_array_append_new(described,
                              json_pack("{ss s{ss} s{ss}}", "id", rules[i].id, "shortDescription",
                                        "text", rules[i].description, "defaultConfiguration",
                                        "level", rules[i].level));
    return json_pack("{s{ss ss so}}", "driver", "name", "specdrift", "version", specdrift_version(),
                     "rules", described);
}

static json_t *invocation(const Results *results)
{
    json_t *notifications = json_array();
    const json_t *error;
    EACH_ITEM (error, results->errors)
        json_array_append_new(notifications, json_pack("{ss so}", "level", "error", "message",
                                                       message_of(json_string_value(error))));
    return json_pack("{sb so}", "executionSuccessful", !results_count(results).errors,
                     "toolExecutionNotifications", notifications);
}

void write_sarif(FILE *out, const Results *results, const ReportStyle *style)
{
    SarifLog sarif = {locations_read(style->inputs), json_array(), NULL, style};
    sarif.first_input = first_input_of(style->inputs, sarif.locations);
    const Result **list = results_list(results);
    for (const Result **result = list; *result; result++) {
        Report *report = result_report(*result);
        sarif.report = report;
        add_resource(&sarif, &(*result)->counts);
        add_causes_of_failure(&sarif, &(*result)->counts, style);
        if (style->is_plan)
            add_rest_of_plan(&sarif);
        specdrift_report_free(report);
    }
    json_t *log =
        json_pack("{ss ss s[{so s[o] so}]}", "$schema",
                  "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs",
                  "tool", tool(), "invocations", invocation(results), "results", sarif.results);
    put_json(out, log, JSON_INDENT(2));
    json_decref(log);
    json_decref(sarif.locations);
    free(sarif.first_input);
    free(list);
}
