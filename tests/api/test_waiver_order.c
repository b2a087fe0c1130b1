/* Tests which of several waivers covers a finding, whether they are loaded ahead or not. */
#include "support/testing.h"

enum { ROUNDS = 300, WAIVERS = 6 };

/* Each key with values that fit the pair below, and then with those that do not. */
static const struct {
    const char *key;
    const char *values[6];
    size_t fitting, count;
} keys[] = {
    {"path",
     {"spec", "spec.ports[*]", "spec.ports[80].name", "spec.ports[80/TCP]", "spec.ports[80/UDP]",
      "spec.ports[*].name.deeper"},
     4,
     6},
    {"kind", {"Service", "Deployment"}, 1, 2},
    {"name", {"web", "other"}, 1, 2},
    {"namespace", {"shop", "other"}, 1, 2},
    {"resource", {"web", "other"}, 1, 2},
};

static json_t *service(const char *port_name)
{
    return yaml("{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop},"
                " spec: {ports: [{port: 80, name: %s}]}}",
                port_name);
}

static json_t *random_waiver(uint64_t *seed, const char *reason, bool *fits)
{
    json_t *waiver = json_pack("{ss}", "reason", reason);
    *fits = true;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        size_t choice = random_below(seed, keys[i].count);
        if (i > 0 && random_below(seed, 2))
            continue;
        json_object_set_new(waiver, keys[i].key, json_string(keys[i].values[choice]));
        *fits &= choice < keys[i].fitting;
    }
    return waiver;
}

static const char *reason_given(const specdrift_options *options)
{
    specdrift_report *report;
    assert_int_equal(specdrift_compare(&report, service("http"), service("web"), options, NULL), 0);
    return text_at(json_array_get(dig(first_entry(report_json(report)), "notes"), 0), "message");
}

static void the_first_waiver_that_fits_gives_its_reason(void **state)
{
    (void)state;
    uint64_t seed = 1;
    size_t waived = 0;
    for (int round = 0; round < ROUNDS; round++) {
        json_t *halves[] = {yaml("{specdrift: 1, waivers: []}"),
                            yaml("{specdrift: 1, waivers: []}")};
        const char *expected = "";
        for (int i = 0; i < WAIVERS; i++) {
            bool fits;
            const char *reason = kept_text(xprintf("reason %d", i));
            json_array_append_new(dig(halves[i >= WAIVERS / 2], "waivers"),
                                  random_waiver(&seed, reason, &fits));
            expected = fits && !*expected ? reason : expected;
        }
        specdrift_rules *loaded;
        assert_int_equal(specdrift_rules_load(&loaded, halves[0], NULL), SPECDRIFT_OK);
        json_object_clear(halves[0]);
        specdrift_options options = SPECDRIFT_OPTIONS_INIT;
        options.loaded_rules = loaded;
        options.rules = halves[1];
        assert_string_equal(reason_given(&options), expected);
        specdrift_rules_free(loaded);
        waived += *expected != '\0';
    }
    assert_in_range(waived, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

static void bad_rules_do_not_load(void **state)
{
    (void)state;
    specdrift_rules *loaded;
    specdrift_error error;
    assert_int_equal(
        specdrift_rules_load(&loaded, yaml("{specdrift: 1, waivers: [{path: a}]}"), &error),
        SPECDRIFT_INVALID);
    assert_null(loaded);
    assert_string_equal(error.pointer, "/waivers/0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_first_waiver_that_fits_gives_its_reason),
        TEST(bad_rules_do_not_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
