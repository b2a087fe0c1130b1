/* Uses every function, type and member of version 1 of the header. It may not be edited. */
#include <specdrift.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __LINE__)
#define SUCCEEDS(call) CHECK((call) == SPECDRIFT_OK)

/* A program built against version 1 has this layout compiled in. */
typedef struct {
    unsigned version;
    bool strict, complete;
    const json_t *unreadable_kinds;
    const char *manager;
    const json_t *params, *rules;
    specdrift_comparator comparator;
    void *comparator_context;
} FirstOptions;

#define STAYS(member) CHECK(offsetof(specdrift_options, member) == offsetof(FirstOptions, member))

static specdrift_error error;
static json_t *held;

static void check(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    fprintf(stderr, "line %d: %s (last error: %s)\n", line, condition, error.message);
    exit(1);
}

static json_t *hold(json_t *json)
{
    CHECK(json_array_append_new(held, json) == 0);
    return json;
}

/* JSON with ' in place of ". */
static json_t *parse(const char *text)
{
    char copy[1024];
    CHECK(strlen(text) < sizeof copy);
    memcpy(copy, text, strlen(text) + 1);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return hold(json_loads(copy, JSON_DECODE_ANY, NULL));
}

static bool has(const json_t *object, const char *key, const char *value)
{
    return json_equal(json_object_get(object, key), parse(value));
}

static json_t *first(const json_t *object, const char *key)
{
    return json_array_get(json_object_get(object, key), 0);
}

#define SPEC                                                                                       \
    "{'specdrift': 1, 'name': 'shelf', 'params': {'font': null}, 'sensitive': ['spec.pin'],"       \
    " 'resource': {'group': 'a.b', 'kind': 'Shelf', 'plural': 'shelves', 'versions': ['v1']},"     \
    " 'objects': [{'apiVersion': 'v1', 'kind': 'ConfigMap', 'metadata': {'name': 'books'},"        \
    "              'data': {'pin': '${spec.pin}', 'font': '${params.font}'}}]}"
#define SHELF                                                                                      \
    "{'apiVersion': 'a.b/v1', 'kind': 'Shelf', 'spec': {'pin': '4711'}, 'status': {'open': true}," \
    " 'metadata': {'name': 'books', 'namespace': 'library'}}"
#define MAP(data)                                                                                  \
    "{'apiVersion': 'v1', 'kind': 'ConfigMap', 'data': {" data "},"                                \
    " 'metadata': {'name': 'books', 'namespace': 'library'}}"
#define CRD                                                                                        \
    "{'apiVersion': 'apiextensions.k8s.io/v1', 'kind': 'CustomResourceDefinition',"                \
    " 'metadata': {'name': 'shelves.a.b'}, 'spec': {'group': 'a.b',"                               \
    " 'names': {'kind': 'Shelf', 'plural': 'shelves'},"                                            \
    " 'versions': [{'name': 'v1', 'served': true, 'storage': true,"                                \
    " 'subresources': {'status': {}}, 'schema': {'openAPIV3Schema': {'type': 'object',"            \
    " 'x-kubernetes-preserve-unknown-fields': true}}}]}}"

static void check_layout(void)
{
    STAYS(version), STAYS(strict), STAYS(complete), STAYS(unreadable_kinds), STAYS(manager);
    STAYS(params), STAYS(rules), STAYS(comparator), STAYS(comparator_context);
    CHECK(offsetof(specdrift_error, pointer) == 512 && offsetof(specdrift_error, offset) == 768);
    CHECK(sizeof error == 768 + sizeof(int));
    CHECK(SPECDRIFT_OK == 0 && SPECDRIFT_INVALID == 1 && SPECDRIFT_NO_MEMORY == 2);
    CHECK(strcmp(specdrift_version(), SPECDRIFT_VERSION) == 0);
}

static void check_loading(const specdrift_spec *spec)
{
    specdrift_spec *built_in;
    json_t *problems;
    CHECK(specdrift_builtin_name(0) != NULL);
    SUCCEEDS(specdrift_spec_builtin(&built_in, "devfile", &error));
    CHECK(has(specdrift_spec_document(built_in), "name", "'devfile'"));
    specdrift_spec_free(built_in);
    SUCCEEDS(specdrift_spec_lint(&problems, spec, parse(CRD), &error));
    CHECK(json_equal(hold(problems), parse("[]")));
    CHECK(specdrift_rules_validate(parse("{'specdrift': 1, 'x': 1}"), &error) == SPECDRIFT_INVALID);
    CHECK(strcmp(error.pointer, "/x") == 0 && error.offset == -1 && error.message[0]);
}

static specdrift_status expect_mode(specdrift_expectations *expectations, const json_t *resource,
                                    const json_t *live, void *mode)
{
    CHECK(has(resource, "kind", "'Shelf'") && has(live, "kind", "'ConfigMap'"));
    return specdrift_expect(expectations, "data.mode", mode, "spec.mode");
}

static void check_report(const specdrift_spec *spec)
{
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    options.complete = true;
    options.unreadable_kinds = parse("['Secret']");
    options.manager = "shelf-operator";
    options.params = parse("{'font': 'serif'}");
    options.rules = parse("{'specdrift': 1, 'waivers': [{'path': 'data.font', 'reason': 'x'}]}");
    options.comparator = expect_mode;
    options.comparator_context = parse("'on'");
    specdrift_report *report;
    json_t *masked;
    SUCCEEDS(specdrift_check(&report, spec, parse(SHELF), parse("[" MAP("'pin': '1234'") "]"),
                             &options, &error));
    CHECK(specdrift_report_needs_updating(report));
    const json_t *entry = first(specdrift_report_json(report), "objects");
    CHECK(json_array_size(json_object_get(entry, "findings")) == 2);
    CHECK(has(first(entry, "notes"), "type", "'waived'") && json_object_get(entry, "patch"));
    SUCCEEDS(specdrift_report_masked(&masked, report, &error));
    CHECK(has(first(hold(masked), "objects"), "patchWithheld", "true"));
    specdrift_report_free(report);
}

static void check_comparing(void)
{
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    const json_t *desired = parse(MAP("'a': '1'"));
    const json_t *live = parse(MAP("'a': '1', 'b': '2'"));
    specdrift_report *report;
    char *body;
    SUCCEEDS(specdrift_compare(&report, desired, live, NULL, NULL));
    CHECK(specdrift_report_lacks_managed_fields(report));
    specdrift_report_free(report);
    options.strict = true;
    SUCCEEDS(specdrift_compare(&report, desired, live, &options, &error));
    const json_t *entry = first(specdrift_report_json(report), "objects");
    SUCCEEDS(specdrift_patch_encode(&body, json_object_get(entry, "patch"), &error));
    CHECK(strstr(body, "{\"op\":\"remove\",\"path\":\"/data/b\"}") != NULL);
    specdrift_text_free(body);
    specdrift_report_free(report);
}

static void check_deriving(const specdrift_spec *spec)
{
    json_t *out;
    SUCCEEDS(specdrift_needs(&out, spec, parse(SHELF), NULL, &error));
    CHECK(has(json_array_get(hold(out), 0), "role", "'derived'"));
    SUCCEEDS(specdrift_render(&out, spec, parse(SHELF), NULL, true, NULL, &error));
    CHECK(has(first(hold(out), "objects"), "data", "{'pin': '***'}"));
    SUCCEEDS(specdrift_fixture_run(&out, spec, parse(SHELF), parse("[" MAP("") "]"),
                                   parse("{'needsUpdating': true}"), &error));
    CHECK(has(hold(out), "failures", "[]"));
}

static void check_status(void)
{
    json_t *out;
    SUCCEEDS(specdrift_health(&out, parse(MAP("")), 0, &error));
    CHECK(has(hold(out), "status", "'Current'"));
    SUCCEEDS(specdrift_crd_diagnose(&out, parse(CRD), NULL, &error));
    CHECK(has(first(hold(out), "versions"), "statusWrite", "'updateStatus'"));
    SUCCEEDS(specdrift_status_predict(&out, parse(CRD), parse(SHELF), &error));
    CHECK(has(json_object_get(hold(out), "updateStatus"), "storedStatus", "{'open': true}"));
}

static void check_call(const specdrift_spec *spec, const char *request, const char *expected)
{
    char *text = json_dumps(parse(request), 0);
    char *answer;
    SUCCEEDS(specdrift_call(&answer, spec, text, strlen(text), &error));
    CHECK(strstr(answer, expected) != NULL);
    specdrift_text_free(answer);
    free(text);
}

static void check_calls(const specdrift_spec *spec)
{
    check_call(spec,
               "{'call': 'check', 'resource': " SHELF ", 'objects': [], 'options': {'strict': true,"
               " 'complete': true, 'unreadableKinds': [], 'manager': 'a', 'params': {},"
               " 'rules': {'specdrift': 1}}}",
               "\"create\"");
    check_call(NULL, "{'call': 'compare', 'desired': " MAP("'a': '1'") ", 'live': " MAP("") "}",
               "\"patchBodies\"");
    check_call(spec, "{'call': 'needs', 'resource': " SHELF "}", "\"derived\"");
    check_call(spec, "{'call': 'render', 'resource': " SHELF ", 'masked': true}", "\"***\"");
    check_call(spec,
               "{'call': 'fixtureRun', 'resource': " SHELF
               ", 'objects': [], 'expectation': {'needsUpdating': false}}",
               "\"failures\"");
    check_call(NULL, "{'call': 'health', 'object': " MAP("") ", 'now': 0}", "\"Current\"");
    check_call(NULL, "{'call': 'crdDiagnose', 'crd': " CRD ", 'shipped': " CRD "}", "statusWrite");
    check_call(NULL, "{'call': 'statusPredict', 'crd': " CRD ", 'resource': " SHELF "}", "pruned");
}

int main(void)
{
    specdrift_spec *spec;
    held = json_array();
    SUCCEEDS(specdrift_spec_load(&spec, parse(SPEC), &error));
    check_layout();
    check_loading(spec);
    check_report(spec);
    check_comparing();
    check_deriving(spec);
    check_status();
    check_calls(spec);
    specdrift_spec_free(spec);
    json_decref(held);
    puts("ok");
    return 0;
}
