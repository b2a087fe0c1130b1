/* Tests the library's calls that take and return JSON as text. */
#include "support/testing.h"

#define MAP(data)                                                                                  \
    "{apiVersion: v1, kind: ConfigMap, metadata: {name: m, generation: 1}, data: {" data "}}"
#define REGISTRY                                                                                   \
    "{apiVersion: registry.devfile.io/v1alpha1, kind: DevfileRegistry, metadata: {name: r}, "      \
    "spec: {k8s: {ingressDomain: d}}}"
#define CRD                                                                                        \
    "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: "      \
    "bs.a.b}, spec: {group: a.b, names: {kind: B}, versions: [{name: v1, served: true, storage: "  \
    "true}]}}"

static const char *call(const char *request)
{
    specdrift_spec *spec;
    specdrift_error error;
    char *answer;
    specdrift_spec_builtin(&spec, "devfile", NULL);
    specdrift_call(&answer, spec, request, strlen(request), &error);
    const char *text = kept_text(xstrdup(answer ? answer : error.message));
    specdrift_text_free(answer);
    specdrift_spec_free(spec);
    return text;
}

static void each_call_answers(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"call: compare, desired: " MAP("a: x&z") ", live: " MAP(""),
         "\\\"value\\\":\\\"x\\\\u0026z\\\""},
        {"call: compare, desired: " MAP("") ", live: " MAP("a: x"), "\"lacksManagedFields\":true"},
        {"call: compare, desired: " MAP("") ", live: " MAP("a: x") ", options: {strict: true}",
         "\"action\":\"patch\""},
        {"call: compare, desired: " MAP("token: x") ", live: " MAP(""), "\"patchWithheld\":true"},
        {"call: compare, desired: " MAP(""), "\"action\":\"create\""},
        {"call: compare, desired: " MAP("") ", live: " REGISTRY, "the live one a DevfileRegistry"},
        {"call: check, resource: " REGISTRY ", options: {complete: true}",
         "\"verdict\":\"drifted\""},
        {"call: check, resource: " MAP(""), "the spec devfile is for DevfileRegistry"},
        {"call: check, resource: " REGISTRY ", options: {params: {a: b}}", "has no param \"a\""},
        {"call: needs, resource: " REGISTRY, "\"name\":\"r-devfile-registry\""},
        {"call: render, resource: " REGISTRY, "\"kind\":\"Deployment\""},
        {"call: fixtureRun, resource: " REGISTRY ", expectation: {needsUpdating: false}",
         "got unchecked"},
        {"call: health, now: 0, object: " MAP(""), "\"status\":\"Current\""},
        {"call: health, object: " MAP(""), "expected the time"},
        {"call: crdDiagnose, crd: " CRD, "\"name\":\"bs.a.b\""},
        {"call: statusPredict, crd: " CRD
         ", resource: {apiVersion: a.b/v2, kind: B, metadata: {name: b}}",
         "\"code\":404"},
        {"call: compare, live: {}, desire: {}", "did you mean \"desired\""},
        {"call: other", "there is no call"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(call(kept_text(json_dumps(yaml("{%s}", cases[i][0]), 0))), cases[i][1]);
    assert_contains(call("{\n\"call\""), "line 2");
}

static void options_must_be_initialised(void **state)
{
    (void)state;
    specdrift_report *report;
    specdrift_error error;
    assert_int_equal(
        specdrift_compare(&report, yaml(MAP("")), NULL, &(specdrift_options){0}, &error),
        SPECDRIFT_INVALID);
    assert_contains(error.message, "SPECDRIFT_OPTIONS_INIT");
    assert_string_equal(specdrift_version(), SPECDRIFT_VERSION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(each_call_answers), TEST(options_must_be_initialised)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
