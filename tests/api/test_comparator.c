/* Tests the custom comparators that an embedding program can supply. */
#include "support/testing.h"

#define INDEX "spec.template.spec.containers[devfile-registry]"

/* The devfile spec's headless rule. `context` is a Deployment that has the viewer. */
static specdrift_status headless(specdrift_expectations *expect, const json_t *resource,
                                 const json_t *live, void *context)
{
    (void)live;
    const json_t *containers = dig(context, "spec.template.spec.containers");
    bool on = json_is_true(dig(resource, "spec.headless"));
    specdrift_expect(expect, INDEX ".env[REGISTRY_HEADLESS]", on ? yaml("value: 'true'") : NULL,
                     "spec.headless");
    specdrift_expect(expect, INDEX ".startupProbe",
                     on ? NULL : dig(json_array_get(containers, 0), "startupProbe"),
                     "spec.headless");
    return specdrift_expect(expect, "spec.template.spec.containers[registry-viewer]",
                            on ? NULL : json_array_get(containers, 2), "spec.headless");
}

static json_t *objects_of(const specdrift_spec *spec, const Pair *pair,
                          const specdrift_options *options)
{
    specdrift_report *report;
    specdrift_error error;
    if (specdrift_check(&report, spec, pair->resource, pair->objects, options, &error))
        fail_msg("%s", error.message);
    return first_entry(report_json(report));
}

static void the_headless_rule_in_c_gives_the_specs_patch(void **state)
{
    (void)state;
    const Pair *pairs = fixture_pairs();
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    specdrift_spec *spec;
    size_t compared = 0;
    options.comparator = headless;
    for (const Pair *pair = pairs; pair->folder; pair++)
        if (strstr(pair->folder, "headless-turned-on"))
            options.comparator_context = json_array_get(pair->objects, 0);
    specdrift_spec_builtin(&spec, "devfile", NULL);
    for (const Pair *pair = pairs; pair->folder; pair++) {
        if (!strstr(pair->folder, "/headless-"))
            continue;
        const json_t *by_spec = objects_of(spec, pair, NULL);
        assert_non_null(dig(by_spec, "patch"));
        assert_json(dig(objects_of(NULL, pair, &options), "patch"), dig(by_spec, "patch"));
        assert_json(dig(objects_of(spec, pair, &options), "patch"), dig(by_spec, "patch"));
        compared++;
    }
    assert_int_equal(compared, 3);
    specdrift_spec_free(spec);
}

/* `context` is a path, and the YAML of its value or NULL. */
static specdrift_status expect_one(specdrift_expectations *expect, const json_t *resource,
                                   const json_t *live, void *context)
{
    (void)resource, (void)live;
    const char *const *given = context;
    if (!given[0])
        return SPECDRIFT_INVALID;
    specdrift_expect(expect, kept_text(xprintf("spec.template.spec.%s", given[0])),
                     given[1] ? yaml("%s", given[1]) : NULL, NULL);
    return SPECDRIFT_OK;
}

static void a_comparator_is_judged_only_on_what_it_expects(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"containers[c].image", "a", ""},
        {"containers[c].image", "b", "changed containers[c].image"},
        {"containers[c].env[A].value", "x", ""},
        {"containers[c].ports[80].name", "web", "missing containers[c].ports[80/TCP].name"},
        {"containers[c].ports[80/UDP]", "{}", "missing containers[c].ports[80/UDP]"},
        {"containers[other].env[A]", NULL, ""},
        {"containers[other].image", "a", "missing containers[other]"},
        {"nodeSelector.a", "b", "missing nodeSelector.a"},
        {"containers[c].args[0]", "a", "can only be expected whole"},
        {"containers[", "a", "is not a path"},
        {NULL, NULL, "the comparator failed on Deployment web"},
    };
    json_t *live = deployment_with_container(
        "image: a, args: [x], env: [{name: A, value: x}], ports: [{containerPort: 80}]");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        specdrift_options options = SPECDRIFT_OPTIONS_INIT;
        specdrift_report *report;
        specdrift_error error;
        options.strict = true;
        options.comparator = expect_one;
        options.comparator_context = (void *)cases[i];
        if (specdrift_check(&report, NULL, live, kept(json_pack("[O]", live)), &options, &error))
            assert_contains(error.message, *cases[i][2] ? cases[i][2] : "no error");
        else
            assert_string_equal(summary_of(report_json(report)), cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_headless_rule_in_c_gives_the_specs_patch),
        TEST(a_comparator_is_judged_only_on_what_it_expects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
