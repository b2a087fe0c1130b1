/* Fails each allocation of each call in turn: the result is an error, and nothing leaks. */
#include "support/allocations.h"
#include "support/testing.h"

typedef struct {
    const Pair *pair;
    specdrift_spec *spec;
    specdrift_options options;
    const json_t *other;
} Subject;

static specdrift_status use_report(specdrift_status status, specdrift_report *report,
                                   specdrift_error *error)
{
    json_t *masked = NULL;
    char *text = NULL;
    status = status ? status : specdrift_report_masked(&masked, report, error);
    status = status ? status : specdrift_patch_encode(&text, masked, error);
    specdrift_text_free(text);
    json_decref(masked);
    specdrift_report_free(report);
    return status;
}

static specdrift_status check(const void *context, specdrift_error *error)
{
    const Subject *subject = context;
    specdrift_report *report;
    specdrift_status status = specdrift_check(&report, subject->spec, subject->pair->resource,
                                              subject->pair->objects, &subject->options, error);
    return use_report(status, report, error);
}

static specdrift_status compare(const void *context, specdrift_error *error)
{
    const Subject *subject = context;
    specdrift_report *report;
    specdrift_status status = specdrift_compare(&report, json_array_get(subject->pair->objects, 0),
                                                subject->other, &subject->options, error);
    return use_report(status, report, error);
}

static specdrift_status call_the_rest(const void *context, specdrift_error *error)
{
    const Subject *subject = context;
    const Pair *pair = subject->pair;
    json_t *results[4] = {0};
    specdrift_status status =
        specdrift_needs(&results[0], subject->spec, pair->resource, NULL, error);
    status = status ? status
                    : specdrift_render(&results[1], subject->spec, pair->resource, NULL, true, NULL,
                                       error);
    status = status ? status : specdrift_spec_lint(&results[2], subject->spec, NULL, error);
    status = status ? status
                    : specdrift_fixture_run(&results[3], subject->spec, pair->resource,
                                            pair->objects, pair->expectation, error);
    for (size_t i = 0; i < COUNT_OF(results); i++)
        json_decref(results[i]);
    return status;
}

static specdrift_status load(const void *context, specdrift_error *error)
{
    const Subject *subject = context;
    specdrift_spec *spec;
    specdrift_status status =
        subject->spec ? specdrift_spec_load(&spec, specdrift_spec_document(subject->spec), error)
                      : specdrift_spec_builtin(&spec, "devfile", error);
    assert_true((spec == NULL) == (status != SPECDRIFT_OK));
    specdrift_spec_free(spec);
    return status;
}

static specdrift_status load_rules(const void *document, specdrift_error *error)
{
    specdrift_rules *rules;
    specdrift_status status = specdrift_rules_load(&rules, document, error);
    assert_true((rules == NULL) == (status != SPECDRIFT_OK));
    specdrift_rules_free(rules);
    return status;
}

static specdrift_status call_in_text(const void *context, specdrift_error *error)
{
    const Subject *subject = context;
    char *answer;
    specdrift_status status =
        specdrift_call(&answer, subject->spec, json_string_value(subject->other),
                       json_string_length(subject->other), error);
    specdrift_text_free(answer);
    return status;
}

static specdrift_status expect_replicas(specdrift_expectations *expect, const json_t *resource,
                                        const json_t *live, void *context)
{
    (void)resource, (void)live;
    specdrift_expect(expect, "spec.replicas", context, "spec.size");
    return SPECDRIFT_OK;
}

static Subject subject_named(const char *name)
{
    const Pair *pair = fixture_pairs();
    while (!strstr(pair->folder, name))
        pair++;
    Subject subject = {pair, NULL, SPECDRIFT_OPTIONS_INIT};
    subject.options.strict = true;
    subject.options.params = dig(pair->expectation, "params");
    specdrift_spec_builtin(&subject.spec, pair->spec_name, NULL);
    return subject;
}

static void checking_survives(void **state)
{
    (void)state;
    static const char *const names[] = {"headless-turned-on", "scram-to-tls", "proxy-added",
                                        "components-unmanaged", "moved-to-s3"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Subject subject = subject_named(names[i]);
        fail_each_allocation(check, &subject, false);
        specdrift_spec_free(subject.spec);
    }
}

static void every_other_call_survives(void **state)
{
    (void)state;
    Subject subject = subject_named("headless-turned-on");
    fail_each_allocation(call_the_rest, &subject, false);
    fail_each_allocation(load, &subject, false);
    fail_each_allocation(load, &(Subject){0}, true);

    subject.other = with_manager(deployment_with_container("env: [{name: A}]"), "operator",
                                 deployment_with_container("env: [{name: A}]"));
    subject.options.strict = false;
    subject.options.rules = yaml("{specdrift: 1, waivers: [{path: metadata, reason: r}]}");
    fail_each_allocation(load_rules, subject.options.rules, false);
    subject.options.comparator = expect_replicas;
    subject.options.comparator_context = yaml("3");
    fail_each_allocation(compare, &subject, false);

    const json_t *request =
        kept(json_pack("{sssOsO}", "call", "check", "resource", subject.pair->resource, "objects",
                       subject.pair->objects));
    subject.other = kept(json_string(kept_text(json_dumps(request, 0))));
    fail_each_allocation(call_in_text, &subject, true);
    specdrift_spec_free(subject.spec);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(checking_survives), TEST(every_other_call_survives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
