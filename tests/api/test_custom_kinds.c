/* A custom kind is compared by its CRD, or else by what its managedFields show. */
#include "support/testing.h"

/* The Gateway API's kinds are CRDs, although their group ends in k8s.io. */
#define GROUP "gateway.networking.k8s.io"
#define OWNS(manager, fields) "{manager: " manager ", fieldsV1: {'f:spec': {" fields "}}}"

typedef struct {
    const char *desired;
    const char *live;
    const char *summary;
    const char *action;
    const char *managed_fields;
} Case;

static json_t *gate(const char *spec, const char *managed_fields)
{
    return yaml("{apiVersion: " GROUP "/v1, kind: Gate, metadata: {name: x, managedFields: [%s]}, "
                "spec: {%s}}",
                managed_fields ? managed_fields : "", spec);
}

/* Only v1 has the given fields, so a case fails if the schema of another version is used. */
static const json_t *crds_with(const char *properties)
{
    return yaml("[{spec: {group: " GROUP ", names: {kind: Gate}, versions: ["
                "{name: v2, schema: {openAPIV3Schema: {type: object}}}, "
                "{name: v1, schema: {openAPIV3Schema: {type: object, properties: {spec: "
                "{type: object, properties: {%s}}}}}}]}}]",
                properties);
}

static const json_t *report_on(const json_t *desired, const json_t *live, const json_t *crds)
{
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    specdrift_report *report;
    specdrift_error error;
    options.manager = "op";
    options.crds = crds;
    if (specdrift_compare(&report, desired, live, &options, &error))
        fail_msg("%s", error.message);
    return report_json(report);
}

static void check_cases(const Case *cases, size_t count, const json_t *crds)
{
    for (const Case *each = cases; each < cases + count; each++) {
        const json_t *desired = gate(each->desired, NULL);
        const json_t *live = gate(each->live, each->managed_fields);
        const json_t *report = report_on(desired, live, crds);
        const json_t *entry = first_entry(report);
        if (!same_text(summary_of(report), each->summary) ||
            !same_text(text_at(entry, "action"), each->action ? each->action : "none"))
            fail_msg("%s against %s: \"%s\", %s", each->desired, each->live, summary_of(report),
                     text_at(entry, "action"));
        if (dig(entry, "patch"))
            assert_null(
                dig(first_entry(report_on(desired, patched(live, dig(entry, "patch")), crds)),
                    "patch"));
    }
}

static void defaults_come_from_the_crd(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"", "up: true, tls: {mode: A}, tags: [a]", ""},
        {"tls: {}", "tls: {mode: A}", ""},
        {"up: false", "up: true", "changed spec.up", "patch"},
        {"", "up: false", "extra spec.up", "patch", OWNS("op", "'f:up': {}")},
        {"", "tags: []", "extra spec.tags", "patch", OWNS("op", "'f:tags': {}")},
        {"", "tls: {mode: B}", "extra spec.tls", "patch", OWNS("op", "'f:tls': {'f:mode': {}}")},
        {"rules: [{}, {weight: 0}]", "rules: [{weight: 1}, {weight: 0}]", ""},
        {"rules: [{weight: 0}]", "rules: [{weight: 1}]", "changed spec.rules", "patch"},
        {"named: {a: {}}", "named: {a: {weight: 1}}", ""},
    };
    check_cases(cases, COUNT_OF(cases),
                crds_with("up: {type: boolean, default: true}, tags: {type: array, default: [a]}, "
                          "tls: {type: object, default: {}, properties: {mode: {default: A}}}, "
                          "rules: {type: array, items: &rule "
                          "{type: object, properties: {weight: {type: integer, default: 1}}}}, "
                          "named: {type: object, additionalProperties: *rule}"));
}

static void the_crd_tells_what_a_field_is(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"size: 1024Mi, port: 80", "size: 1Gi, port: '80'", "changed spec.port", "patch"},
        {"class: a", "class: b", "changed spec.class", "recreate"},
        {"selector: {a: b}", "selector: {a: b, c: d}", "changed spec.selector", "patch"},
        {"typo: 1, free: {a: 1}", "free: {}", "missing spec.free.a; unchecked spec.typo", "patch"},
        {"whole: [a]", "whole: [a, b]", "changed spec.whole", "patch",
         OWNS("other", "'f:whole': {}")},
    };
    check_cases(
        cases, COUNT_OF(cases),
        crds_with(
            "size: {x-kubernetes-int-or-string: true, pattern: '^[0-9]+([KMGTPE]i)?$'}, "
            "port: {x-kubernetes-int-or-string: true}, "
            "class: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}, "
            "selector: {type: object, additionalProperties: {}, x-kubernetes-map-type: atomic},"
            "free: {type: object, x-kubernetes-preserve-unknown-fields: true}, "
            "whole: {type: array, x-kubernetes-list-type: atomic}"));
}

static void an_immutable_field_may_come_and_go(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"id: a", "", "missing spec.id", "patch"},
        {"", "id: a", "extra spec.id", "patch", OWNS("op", "'f:id': {}")},
        {"", "tier: b", "extra spec.tier", "recreate", OWNS("op", "'f:tier': {}")},
        {"block: {a: b}", "", "missing spec.block", "patch"},
        {"block: {a: b}", "block: {}", "missing spec.block.a", "recreate"},
        {"map: {a: b}", "map: {a: c}", "changed spec.map.a", "recreate"},
        {"map: {a: b}", "map: {}", "missing spec.map.a", "patch"},
    };
    check_cases(
        cases, COUNT_OF(cases),
        crds_with("id: &id {x-kubernetes-validations: &rule [{rule: self == oldSelf}]}, "
                  "tier: {default: a, x-kubernetes-validations: *rule}, "
                  "block: {type: object, properties: {a: {}}, x-kubernetes-validations: *rule}, "
                  "map: {type: object, additionalProperties: *id}"));
}

#define PORT(port, protocol)                                                                       \
    "'k:{\"host\":\"h\",\"port\":" port ",\"protocol\":\"" protocol "\"}': {}"
#define PORTS(manager, ports) OWNS(manager, "'f:ports': {" ports "}")
#define TCP(port) "{host: h, port: " port ", protocol: TCP}"

static void lists_are_paired_with_or_without_the_crd(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"ports: [{host: h, port: 0}, " TCP("3") "]",
         "ports: [" TCP("2") ", " TCP("1") ", " TCP("0") "]",
         "missing spec.ports[h/3/TCP]; extra spec.ports[h/1/TCP]; foreign spec.ports[h/2/TCP]",
         "patch",
         PORTS("op", PORT("0", "TCP") "," PORT("1", "TCP")) "," PORTS("other", PORT("2", "TCP"))},
        {"ports: [{host: h, port: 1}, {host: h, port: 1, protocol: UDP}]",
         "ports: [{host: h, port: 1, protocol: UDP}, " TCP("1") "]", "", NULL,
         PORTS("op", PORT("1", "TCP") "," PORT("1", "UDP"))},
        {"tags: [d, a]", "tags: [a, b, c]",
         "missing spec.tags[0]; extra spec.tags[1]; foreign spec.tags[2]", "patch",
         OWNS("op", "'f:tags': {'v:\"a\"': {}, 'v:\"b\"': {}}") "," OWNS(
             "other", "'f:tags': {'v:\"c\"': {}}")},
    };
    check_cases(cases, COUNT_OF(cases), NULL);
    check_cases(
        cases, COUNT_OF(cases),
        crds_with("tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}, "
                  "ports: {type: array, x-kubernetes-list-type: map, "
                  "x-kubernetes-list-map-keys: [host, port, protocol], items: {type: object, "
                  "properties: {host: {}, port: {type: integer}, protocol: {default: TCP}}}}"));
}

static void without_a_crd_nothing_is_guessed(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"up: false", "", "missing spec.up", "patch"},
        {"l: [{a: 1, to: [{b: 1}]}]", "l: [{a: 1, w: 1, to: [{b: 1, w: 1}]}]", "unchecked spec.l"},
        {"l: [{a: 1}]", "l: [{a: 2, w: 1}]", "changed spec.l", "patch"},
        {"ports: [{host: h, port: 1}]", "ports: [{host: h, port: 1, protocol: UDP}, " TCP("1") "]",
         "unchecked spec.ports", NULL, PORTS("op", PORT("1", "TCP") "," PORT("1", "UDP"))},
    };
    check_cases(cases, COUNT_OF(cases), NULL);
}

static void a_map_that_is_owned_whole_is_owned_all_the_way_down(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"m: {a: {b: 1}}", "m: {a: {b: 1, c: 2}}", "extra spec.m.a.c", "patch",
         OWNS("op", "'f:m': {}")},
        {"k: 1", "k: 1, m: {a: 1}", "extra spec.m", "patch", OWNS("op", "'f:m': {}")},
        {"m: {a: 1}", "m: {a: 1, b: 2}", "foreign spec.m.b", NULL, OWNS("other", "'f:m': {}")},
        /* In these the operator wrote the map empty, and it was filled afterwards. */
        {"m: {}", "m: {a: 1}", "foreign spec.m.a", NULL, OWNS("op", "'f:m': {}")},
        {"m: {a: 1}", "m: {a: 1, b: 2}", "foreign spec.m.b", NULL,
         OWNS("op", "'f:m': {}") "," OWNS("other", "'f:m': {'f:a': {}}")},
    };
    check_cases(cases, COUNT_OF(cases), NULL);
}

static void a_list_that_others_may_have_added_to_is_not_replaced(void **state)
{
    (void)state;
    static const char theirs[] = OWNS("other", "'f:l': {}");
    static const Case cases[] = {
        {"l: [a]", "l: [a, b]", "changed spec.l", "manual", theirs},
        {"l: [a, c]", "l: [a, b]", "changed spec.l", "manual", theirs},
        {"l: [{name: a, p: 1}]", "l: [{name: b, p: 1}]", "changed spec.l", "manual", theirs},
        {"l: [a]", "l: [a, b]", "changed spec.l", "manual"},
        {"l: [{u: a, w: 1}, {u: b, w: 1}]", "l: [{u: a, w: 1}, {u: c, w: 1}]", "changed spec.l",
         "manual", theirs},
        {"l: [{name: a, p: 1}, {name: a, p: 2}]", "l: [{name: a, p: 1}, {name: a, p: 3}]",
         "changed spec.l", "manual", theirs},
        {"l: [{name: a, to: [b]}]", "l: [{name: a, to: [b, c]}]", "changed spec.l", "manual",
         theirs},
        {"l: [a]", "l: [b]", "changed spec.l", "patch"},
        {"l: [a]", "l: [a, b]", "changed spec.l", "patch", OWNS("op", "'f:l': {}")},
        {"l: [a, b]", "l: [b]", "changed spec.l", "patch", theirs},
        {"l: [{name: a, p: 1}]", "l: [{name: a, p: 2}]", "changed spec.l", "patch", theirs},
    };
    check_cases(cases, COUNT_OF(cases), NULL);
    const json_t *strict =
        compare_with(gate("l: [a]", NULL), gate("l: [a, b]", theirs), true, NULL);
    assert_string_equal(text_at(first_entry(strict), "action"), "patch");
}

static void a_crd_without_its_names_is_an_error(void **state)
{
    (void)state;
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    specdrift_report *report;
    specdrift_error error;
    options.crds = yaml("[{spec: {group: g}}]");
    assert_int_not_equal(
        specdrift_compare(&report, gate("", NULL), gate("", NULL), &options, &error), SPECDRIFT_OK);
    assert_contains(error.message, "crds[0]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(defaults_come_from_the_crd),
        TEST(the_crd_tells_what_a_field_is),
        TEST(an_immutable_field_may_come_and_go),
        TEST(lists_are_paired_with_or_without_the_crd),
        TEST(without_a_crd_nothing_is_guessed),
        TEST(a_map_that_is_owned_whole_is_owned_all_the_way_down),
        TEST(a_list_that_others_may_have_added_to_is_not_replaced),
        TEST(a_crd_without_its_names_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
