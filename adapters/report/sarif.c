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
    const json_t *entry;
    const ReportStyle *style;
    char *first_input; /* May be NULL. */
} Run;

/* A code host knows files by their path in the repository, which is taken to start here. */
static json_t *uri_of(const char *path)
{
    char *here = getcwd(NULL, 0);
    if (here && has_prefix(path, here) && path[strlen(here)] == '/')
        path += strlen(here) + 1;
    free(here);
    while (has_prefix(path, "./"))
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
static json_t *physical_location(const Run *run, const json_t *subject, Location at)
{
    const char *namespace = text_at(subject, "namespace");
    char *names = xprintf("cluster/%s%s%s/%s", namespace, *namespace ? "/" : "",
                          text_at(subject, "kind"), text_at(subject, "name"));
    const char *stand_in = run->first_input ? run->first_input : names;
    json_t *location =
        json_pack("{s{so} s{si}}", "artifactLocation", "uri", uri_of(at.file ? at.file : stand_in),
                  "region", "startLine", at.file ? at.line : 1);
    free(names);
    return location;
}

static json_t *locations_for(const Run *run, const json_t *subject, const char *field)
{
    bool has_time = json_array_size(run->results) < MOST_FIELDS_LOCATED;
    Location at = location_of(run->locations, subject, has_time ? field : "");
    json_t *physical = physical_location(run, subject, at);
    char *label = label_in_context(subject);
    json_t *locations = json_pack("[{so s[{ss so ss}]}]", "physicalLocation", physical,
                                  "logicalLocations", "name", text_at(subject, "name"),
                                  "fullyQualifiedName", json_of_text(label), "kind", "resource");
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

/* Returns the result, which the run owns. */
static json_t *add_result(const Run *run, const char *rule, const char *field, const char *message)
{
    size_t index = 0;
    while (index + 1 < LENGTH_OF(rules) && !equal(rules[index].id, rule))
        index++;
    char *label = label_in_context(run->entry);
    char *text = xprintf("%s: %s", label, message);
    json_t *result =
        json_pack("{ss ss so so}", "ruleId", rule, "level", rules[index].level, "message",
                  message_of(text), "locations", locations_for(run, run->entry, field));
    json_array_append_new(run->results, result);
    free(text);
    free(label);
    return result;
}

static char *change_sentence(const json_t *object, const json_t *finding)
{
    char *fate = fate_of_object(object);
    const char *path = text_at(finding, "path");
    char *sentence = xprintf("%s %s %s The edit %s %s.", text_at(object, "kind"),
                             text_at(object, "name"), fate, verb_of(finding), *path ? path : "it");
    free(fate);
    return sentence;
}

static void add_doubts(const Run *run, const json_t *holder)
{
    size_t i;
    const json_t *doubt;
    json_array_foreach (json_at(holder, "mayChange"), i, doubt) {
        const char *cause = json_string_value(json_array_get(json_at(doubt, "because"), 0));
        const char *path = text_at(doubt, "path");
        char *because = because_of(doubt);
        char *message =
            xprintf("%s %s may change%s%s%s%s", text_at(holder, "kind"), text_at(holder, "name"),
                    *path ? " in " : "", path, *because ? ", because of " : "", because);
        add_result(run, "possible", cause ? cause : "", message);
        free(message);
        free(because);
    }
}

/* What a plan has besides findings. */
static void add_rest_of_plan(const Run *run)
{
    size_t i;
    const json_t *each;
    add_doubts(run, run->entry);
    json_array_foreach (json_at(run->entry, "effects"), i, each)
        add_result(run, "risk", text_at(each, "path"),
                   text_at(each, json_at(each, "message") ? "message" : "type"));
    json_array_foreach (json_at(run->entry, "objects"), i, each) {
        PlanTotals totals = plan_totals_of_object(each);
        char *fate = fate_of_object(each);
        char *message = xprintf("%s %s %s", text_at(each, "kind"), text_at(each, "name"), fate);
        add_doubts(run, each);
        if (totals.may_restart || (totals.changes && !json_array_size(json_at(each, "findings"))))
            add_result(run,
                       totals.losses    ? "risk"
                       : totals.changes ? "planned"
                                        : "possible",
                       "", message);
        free(message);
        free(fate);
    }
}

/* With no spec, as in diff, the file holds the desired object itself. */
static void add_finding(const Run *run, const json_t *object, const json_t *finding)
{
    const char *cause = json_string_value(json_array_get(json_at(finding, "because"), 0));
    bool is_itself = equal(text_at(object, "kind"), text_at(run->entry, "kind")) &&
                     equal(text_at(object, "name"), text_at(run->entry, "name"));
    bool is_planned = run->style->is_plan && !is_existing(finding) && !is_never_made(finding);
    char *message =
        is_planned ? change_sentence(object, finding) : finding_sentence(object, finding);
    const char *planned = json_at(finding, "destructive") ? "risk" : "planned";
    json_t *result = add_result(run, is_planned ? planned : text_at(finding, "type"),
                                is_itself ? text_at(finding, "path")
                                : cause   ? cause
                                          : "",
                                message);
    if (run->style->is_plan && !is_planned)
        json_object_set_new(result, "level",
                            json_string(is_existing(finding) ? "note" : "warning"));
    if (!is_itself && location_of(run->locations, object, "").file)
        json_object_set_new(result, "relatedLocations",
                            locations_for(run, object, text_at(finding, "path")));
    free(message);
}

static void add_resource(const Run *run, const Counts *counts)
{
    const char *verdict = text_at(run->entry, "verdict"), *reason = text_at(run->entry, "reason");
    if (!counts->in_sync && !counts->drifted)
        add_result(run, verdict, "", *reason ? reason : verdict);
    size_t i, j;
    const json_t *note, *object, *finding;
    json_array_foreach (json_at(run->entry, "notes"), i, note) {
        const char *path = text_at(note, "path"), *why = text_at(note, "message");
        char *message = xprintf("%s is ignored%s%s", path, *why ? ": " : "", why);
        if (equal(text_at(note, "type"), "ignored"))
            add_result(run, "ignored", path, message);
        free(message);
    }
    json_array_foreach (json_at(run->entry, "objects"), i, object)
        json_array_foreach (json_at(object, "findings"), j, finding)
            add_finding(run, object, finding);
}

/* These are common and no drift, so they are shown only if they can fail the run. */
static void add_causes_of_failure(const Run *run, const Counts *counts, const ReportStyle *style)
{
    char *message =
        xprintf("%zu place%s could not be checked", counts->unchecked, plural_s(counts->unchecked));
    if (style->shows_unchecked && counts->unchecked && !counts->not_compared)
        add_result(run, "unchecked", "", message);
    if (style->shows_health && counts->unhealthy)
        add_result(run, "unhealthy", "", text_at(run->entry, "health.status"));
    free(message);
}

static json_t *tool(void)
{
    json_t *described = json_array();
    for (size_t i = 0; i < LENGTH_OF(rules); i++)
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
    size_t i;
    const json_t *error;
    json_array_foreach (results->errors, i, error)
        json_array_append_new(notifications, json_pack("{ss so}", "level", "error", "message",
                                                       message_of(json_string_value(error))));
    return json_pack("{sb so}", "executionSuccessful", !results_count(results).errors,
                     "toolExecutionNotifications", notifications);
}

void write_sarif(FILE *out, const Results *results, const ReportStyle *style)
{
    Run run = {locations_read(style->inputs), json_array(), NULL, style};
    run.first_input = first_input_of(style->inputs, run.locations);
    const Result **list = results_list(results);
    for (const Result **result = list; *result; result++) {
        json_t *entry = result_entry(*result);
        run.entry = entry;
        add_resource(&run, &(*result)->counts);
        add_causes_of_failure(&run, &(*result)->counts, style);
        if (style->is_plan)
            add_rest_of_plan(&run);
        json_decref(entry);
    }
    json_t *log =
        json_pack("{ss ss s[{so s[o] so}]}", "$schema",
                  "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs",
                  "tool", tool(), "invocations", invocation(results), "results", run.results);
    put_json(out, log, JSON_INDENT(2));
    json_decref(log);
    json_decref(run.locations);
    free(run.first_input);
    free(list);
}
