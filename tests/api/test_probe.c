/* Tests the pure parts of probing: the values chosen from a schema, and the judging of results. */
#include "support/allocations.h"
#include "support/testing.h"

/* ---- Fields ---- */

static json_t *crd_with(const char *properties)
{
    return yaml("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, "
                "metadata: {name: shelves.example.com}, spec: {group: example.com, "
                "names: {kind: Shelf, plural: shelves}, versions: [{name: v1, served: true, "
                "storage: true, schema: {openAPIV3Schema: {type: object, properties: "
                "{spec: {type: object, properties: {%s}}}}}}]}}",
                properties);
}

static json_t *shelf(const char *spec)
{
    return yaml("{apiVersion: example.com/v1, kind: Shelf, metadata: {name: books}, spec: %s}",
                spec);
}

static json_t *plan_for(const char *properties, const char *spec)
{
    json_t *plan;
    specdrift_error error;
    if (specdrift_probe_fields(&plan, crd_with(properties), shelf(spec), &error))
        fail_msg("%s", error.message);
    return kept(plan);
}

static json_t *field_in(const json_t *plan, const char *name, const char *key)
{
    json_t *field;
    size_t i;
    json_array_foreach (dig(plan, "fields"), i, field)
        if (same_text(text_at(field, "name"), name))
            return dig(field, key);
    fail_msg("there is no field %s", name);
    return NULL;
}

static void values_suit_the_schema_and_the_name(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"title", "{type: string}", "[probe1a, probe1b]"},
        {"webImage", "{type: string}", "['example.com/probe1a:1.0', 'example.com/probe1b:1.0']"},
        {"volume_size", "{type: string}", "[7Gi, 9Gi]"},
        {"imagePullPolicy", "{type: string}", "[IfNotPresent, Always, Never]"},
        {"mode", "{type: string, enum: [Fast, fast, slow, '']}", "[Fast, slow]"},
        {"store", "{type: string, description: 'One of: `mem`, sql or s3. See below.'}",
         "[mem, sql, s3]"},
        {"disk", "{type: string, description: It is either fast or slow.}", "[fast, slow]"},
        {"speed", "{type: string, pattern: '^(fast|very_slow)$'}", "[fast, very_slow]"},
        {"grace", "{type: string, pattern: '^[0-9]+s$'}", "[37s, 39s]"},
        {"code", "{type: string, pattern: '^X{3}$'}", "[]"},
        {"replicas", "{type: integer, default: 3}", "[4, 5]"},
        {"weight", "{type: integer, minimum: 0, maximum: 5}", "[5, 4, 0]"},
        {"nodePort", "{type: integer}", "[30000, 30001]"},
        {"labels", "{type: object, additionalProperties: {type: string}}",
         "[{probe-1: probe1a}, {probe-1: probe1b}, {probe-1: probe1b, probe-1-more: probe1a}]"},
        {"resources",
         "{type: object, properties: {limits: {type: object}, requests: {type: object}}}",
         "[{limits: {cpu: '7', memory: 7Gi}, requests: {cpu: 17m, memory: 37Mi}},"
         " {limits: {cpu: '9', memory: 9Gi}, requests: {cpu: 19m, memory: 39Mi}}]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *plan = plan_for(kept_text(xprintf("%s: %s", cases[i][0], cases[i][1])), "{}");
        assert_int_equal(json_array_size(dig(plan, "fields")), 1);
        assert_json(field_in(plan, kept_text(xprintf("spec.%s", cases[i][0])), "values"),
                    yaml("%s", cases[i][2]));
    }
}

static const char *names_in(const json_t *plan)
{
    Buffer names = {0};
    json_t *field;
    size_t i;
    json_array_foreach (dig(plan, "fields"), i, field)
        buffer_printf(&names, "%s%s", i ? " " : "", text_at(field, "name") + strlen("spec."));
    return kept_text(buffer_take(&names));
}

static const char PARTS[] = "parts: {type: array, items: {type: object, properties: "
                            "{kind: {type: string}, size: {type: integer}, note: {type: string}}}}";

static void each_item_of_a_list_in_the_sample_is_varied(void **state)
{
    (void)state;
    json_t *plan = plan_for(PARTS, "{parts: [{kind: a}, {kind: b, size: 20}]}");
    assert_string_equal(names_in(plan),
                        "parts parts[a] parts[a].size parts[a].note parts[b] parts[b].size");
    assert_json(field_in(plan, "spec.parts[b].size", "keys"), yaml("[parts, {kind: b}, size]"));
    assert_json(field_in(plan, "spec.parts[b].size", "values"), yaml("[21, 22]"));
    assert_json(json_array_get(field_in(plan, "spec.parts", "values"), 0),
                yaml("[{kind: a}, {kind: b, size: 20}, {kind: probe1a, note: probe1a}]"));
    assert_string_equal(names_in(plan_for(PARTS, "{parts: [{kind: a}, {kind: a}]}")), "parts");
    assert_string_equal(names_in(plan_for(PARTS, "{parts: [{kind: a, used: false}, {kind: b}]}")),
                        "parts parts[a] parts[b] parts[b].size parts[b].note");
}

static void a_pod_spec_and_untyped_fields_are_looked_into(void **state)
{
    (void)state;
    json_t *plan = plan_for(
        "pod: {type: object, required: [containers], properties: {restartPolicy: {type: string}, "
        "containers: {type: array, items: {type: string}}, nodeSelector: {type: object}}}, "
        "extra: &any {x-kubernetes-preserve-unknown-fields: true}, webTolerations: *any",
        "{extra: {web: {port: 80}}}");
    assert_string_equal(names_in(plan), "pod pod.containers pod.nodeSelector extra extra.web "
                                        "extra.web.port webTolerations");
    assert_json(field_in(plan, "spec.pod.nodeSelector", "base"),
                yaml("{extra: {web: {port: 80}}, pod: {containers: []}}"));
    assert_json(json_array_get(field_in(plan, "spec.webTolerations", "values"), 0),
                yaml("[{key: probe7a, operator: Exists, effect: NoSchedule}]"));
}

static void only_the_size_of_the_samples_claim_is_changed(void **state)
{
    (void)state;
    json_t *plan = plan_for("claim: {type: object, properties: {accessModes: {type: array}, "
                            "volumeMode: {type: string}, resources: {type: object}}}",
                            "{claim: {volumeMode: Block}}");
    assert_json(json_array_get(field_in(plan, "spec.claim", "values"), 0),
                yaml("{volumeMode: Block, resources: {requests: {storage: 7Gi}}}"));
}

static void a_rule_binds_the_fields_that_it_names(void **state)
{
    (void)state;
    json_t *plan = plan_for(
        "db: {type: object, x-kubernetes-validations: [{rule: 'has(self.sql) != has(self.mem)'}, "
        "{rule: 'self.?tls.port == 1 || self.memo.size() > 0'}], properties: {"
        "sql: {type: object, properties: {url: {type: string}}}, mem: {type: boolean}, "
        "memo: {type: string}, tls: {type: object, properties: {port: {type: integer}}}}}",
        "{}");
    assert_json(field_in(plan, "spec.db.sql.url", "bound"), yaml("[spec.db.mem]"));
    assert_json(field_in(plan, "spec.db.mem", "bound"), yaml("[spec.db.sql]"));
    assert_json(field_in(plan, "spec.db.memo", "bound"), yaml("[spec.db.tls.port]"));
    assert_json(field_in(plan, "spec.db.sql", "values"), yaml("[{}]"));
}

static void a_named_object_becomes_an_input(void **state)
{
    (void)state;
    json_t *plan = plan_for("tlsSecret: {type: string}, title: {type: string}, "
                            "settings: {type: string, description: The name of a ConfigMap}",
                            "{}");
    assert_string_equal(text_at(plan, "inputs.probe1a.kind"), "Secret");
    assert_null(dig(plan, "inputs.probe2a"));
    assert_string_equal(text_at(plan, "inputs.probe3b.kind"), "ConfigMap");
}

static void extremes_are_those_that_the_schema_allows(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{type: string}", "['']"},
        {"{type: string, minLength: 1}", "[]"},
        {"{type: array, items: {type: string}}", "[[]]"},
        {"{type: integer, maximum: 50}", "[50]"},
        {"{type: integer, maximum: 50, exclusiveMaximum: true}", "[49]"},
        {"{type: integer, maximum: 5}", "[]"},
        {"{type: integer, maximum: 2147483647}", "[]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *plan = plan_for(kept_text(xprintf("a: %s", cases[i][0])), "{}");
        assert_json(field_in(plan, "spec.a", "extremes"), yaml("%s", cases[i][1]));
    }
}

static const char NESTED[] =
    "store: {type: string, enum: [mem, postgresql]}, "
    "sql: {type: object, properties: {url: {type: string}, user: {type: string}}}, "
    "scaling: {type: object, required: [maximum], properties: "
    "{enabled: {type: boolean}, maximum: {type: integer}, minimum: {type: integer}}}";

static void contexts_switch_a_field_on_and_fill_its_siblings(void **state)
{
    (void)state;
    json_t *plan = plan_for(NESTED, "{}");
    assert_json(field_in(plan, "spec.sql.user", "contexts"),
                yaml("[{store: postgresql}, "
                     "{store: postgresql, sql: {url: 'https://probe3a.example.com'}}]"));
    assert_json(field_in(plan, "spec.sql.user", "switchedOn"), yaml("{store: postgresql}"));
    assert_json(field_in(plan, "spec.scaling.minimum", "contexts"),
                yaml("[{scaling: {maximum: 7, enabled: true}}]"));
}

static void a_map_with_demands_is_a_field_of_its_own(void **state)
{
    (void)state;
    json_t *plan = plan_for(NESTED, "{}");
    assert_json(field_in(plan, "spec.scaling", "values"), yaml("[{maximum: 7}]"));
    assert_json(field_in(plan, "spec.scaling.minimum", "base"), yaml("{scaling: {maximum: 7}}"));
    assert_json(field_in(plan, "spec.sql.user", "base"), yaml("{}"));
    plan = plan_for("login: {type: object, required: [key], properties: "
                    "{key: {type: string}, name: {type: string}}}",
                    "{}");
    assert_json(field_in(plan, "spec.login", "values"), yaml("[{key: password, name: probe3a}]"));
}

static void without_a_schema_the_samples_fields_are_tried(void **state)
{
    (void)state;
    assert_json(field_in(plan_for("", "{web: {replicas: 2}}"), "spec.web.replicas", "values"),
                yaml("[3, 4]"));
}

static void a_sample_of_another_version_is_refused(void **state)
{
    (void)state;
    json_t *plan, *sample = shelf("{}");
    specdrift_error error;
    json_object_set_new(sample, "apiVersion", json_string("example.com/v2"));
    assert_int_equal(specdrift_probe_fields(&plan, crd_with(""), sample, &error),
                     SPECDRIFT_INVALID);
    assert_contains(error.message, "does not serve example.com/v2");
}

/* ---- Judging ---- */

/* `objects` is YAML in which each object has only a kind, a name and its content. */
static json_t *installation(const char *namespace, const char *objects)
{
    json_t *list = yaml("[%s]", objects), *resource = shelf("{}"), *object;
    size_t i;
    json_array_foreach (list, i, object) {
        bool is_app = same_text(text_at(object, "kind"), "StatefulSet");
        json_object_set_new(object, "apiVersion", json_string(is_app ? "apps/v1" : "v1"));
        json_object_set_new(object, "metadata",
                            json_pack("{sOsssO*}", "name", dig(object, "name"), "namespace",
                                      namespace, "labels", dig(object, "labels")));
        json_object_del(object, "name");
        json_object_del(object, "labels");
    }
    json_object_set_new(dig(resource, "metadata"), "namespace", json_string(namespace));
    return kept(json_pack("{sOsO}", "resource", resource, "objects", list));
}

/* `twin`, which may be NULL, is a second fresh installation. */
static json_t *judged(const char *fresh, const char *twin, const char *edited)
{
    json_t *first = installation("trial-1", fresh), *verdict;
    json_t *twins = twin ? kept(json_pack("[[OO]]", first, installation("trial-2", twin))) : NULL;
    specdrift_error error;
    if (specdrift_probe_judge(&verdict, first, installation("trial-3", edited), twins, true, NULL,
                              &error))
        fail_msg("%s", error.message);
    return kept(verdict);
}

static void each_type_of_difference_is_named(void **state)
{
    (void)state;
    json_t *verdict =
        judged("{kind: ConfigMap, name: a, data: {k: new}}, {kind: ConfigMap, name: b}", NULL,
               "{kind: ConfigMap, name: a, data: {k: old}}, {kind: ConfigMap, name: c}");
    assert_json(
        dig(verdict, "objects"),
        yaml("[{kind: ConfigMap, name: a, type: stale, findings: "
             "[{type: changed, path: data.k, expected: new, actual: old}]}, "
             "{kind: ConfigMap, name: b, type: missing, findings: [{type: missing, path: ''}]}, "
             "{kind: ConfigMap, name: c, type: leftover, findings: [{type: extra, path: ''}]}]"));
}

static void what_the_server_and_history_decide_is_no_difference(void **state)
{
    (void)state;
    json_t *verdict = judged(
        "{kind: Service, name: s, spec: {clusterIP: 10.0.0.1, ports: [{port: 1, nodePort: "
        "31000}]}},"
        "{kind: ConfigMap, name: a, labels: {spec-hash: abc}, data: {at: s.trial-1, ip: 10.0.0.1}}",
        NULL,
        "{kind: Service, name: s, spec: {clusterIP: 10.0.0.2, ports: [{port: 1, nodePort: "
        "32000}]}},"
        "{kind: ConfigMap, name: a, labels: {spec-hash: def}, data: {at: s.trial-3, ip: 10.0.0.2}},"
        "{kind: Job, name: migration-2}");
    assert_json(verdict,
                yaml("{objects: [], undecided: [], unchecked: [{kind: ConfigMap, name: a, "
                     "path: 'metadata.labels[\"spec-hash\"]', reason: it records history}]}"));
}

static json_t *judged_pod(const char *annotation, const char *variable, const char *value)
{
    const char *form = "{kind: ReplicationController, name: a, spec: {template: {metadata: "
                       "{annotations: {rolled: '%s'}}, "
                       "spec: {containers: [{name: c, env: [{name: %s, value: '%s'}]}]}}}}";
    return judged(kept_text(xprintf(form, "x", variable, "x")), NULL,
                  kept_text(xprintf(form, annotation, variable, value)));
}

static void history_is_told_by_its_value_as_well_as_its_name(void **state)
{
    (void)state;
    static const struct {
        const char *annotation, *variable, *value;
        size_t faults, undecided;
    } cases[] = {
        {"1798520018", "A", "x", 0, 0},
        {"Tue, 29 Dec 2026 04:53:38 GMT", "A", "x", 0, 0},
        {"20000", "A", "x", 1, 0},
        {"x", "CONFIG_HASH", "5d41402abc4b", 0, 0},
        {"x", "PASSWORD_HASH", "sha256", 1, 0},
        {"x", "AUTO_RESTART", "true", 1, 0},
        {"x", "RESTARTS", "3", 0, 1},
        {"x", "HEAP_BYTES", "1073741824", 1, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *verdict = judged_pod(cases[i].annotation, cases[i].variable, cases[i].value);
        assert_int_equal(json_array_size(dig(verdict, "objects")), cases[i].faults);
        assert_int_equal(json_array_size(dig(verdict, "undecided")), cases[i].undecided);
    }
}

/* The three passwords are aaaaaaaaa, bbbbbbbbb and ccccccccc. */
#define WITH_PASSWORD(base64, text, salt, theme)                                                   \
    "{kind: Secret, name: s, data: {password: " base64 "}}, {kind: ConfigMap, name: c, data: "     \
    "{ini: \"url = db://" text "@host\\nsalt = " salt "\\ntheme = " theme "\"}}"

static void random_values_are_hidden_and_their_neighbours_compared(void **state)
{
    (void)state;
    const char *fresh = WITH_PASSWORD("YWFhYWFhYWFh", "aaaaaaaaa", "17", "dark");
    const char *twin = WITH_PASSWORD("YmJiYmJiYmJi", "bbbbbbbbb", "18", "dark");
    json_t *right = judged(fresh, twin, WITH_PASSWORD("Y2NjY2NjY2Nj", "ccccccccc", "25", "dark"));
    assert_json(dig(right, "objects"), yaml("[]"));
    json_t *wrong = judged(fresh, twin, WITH_PASSWORD("Y2NjY2NjY2Nj", "ccccccccc", "25", "pale"));
    assert_json(dig(wrong, "objects"),
                yaml("[{kind: ConfigMap, name: c, type: stale, findings: [{type: changed, "
                     "path: data.ini, expected: theme = dark, actual: theme = pale}]}]"));
}

static void what_stands_beside_a_random_password_is_compared(void **state)
{
    (void)state;
    const char *form = "{kind: Secret, name: s, data: {password: %s}}, {kind: ConfigMap, name: c, "
                       "data: {url: 'db://%s@%s'}}";
    const char *fresh = kept_text(xprintf(form, "YWFhYWFhYWFh", "aaaaaaaaa", "new"));
    const char *twin = kept_text(xprintf(form, "YmJiYmJiYmJi", "bbbbbbbbb", "new"));
    json_t *right =
        judged(fresh, twin, kept_text(xprintf(form, "Y2NjY2NjY2Nj", "ccccccccc", "new")));
    assert_json(dig(right, "objects"), yaml("[]"));
    assert_int_equal(json_array_size(dig(right, "unchecked")), 2);
    json_t *wrong =
        judged(fresh, twin, kept_text(xprintf(form, "Y2NjY2NjY2Nj", "ccccccccc", "old")));
    assert_string_equal(text_at(first_entry(wrong), "type"), "stale");
}

static void a_value_from_an_earlier_spec_is_no_history(void **state)
{
    (void)state;
    json_t *fresh = installation("trial-1", "{kind: ConfigMap, name: c}"), *verdict;
    json_t *edited =
        installation("trial-2", "{kind: ConfigMap, name: c, labels: {digest: probe1a}}");
    for (size_t faults = 0; faults < 2; faults++) {
        assert_int_equal(specdrift_probe_judge(&verdict, fresh, edited, NULL, true, NULL, NULL), 0);
        assert_int_equal(json_array_size(dig(kept(verdict), "objects")), faults);
        json_object_set(edited, "earlierSpecs", yaml("[{pin: probe1a}]"));
    }
}

static void a_secrets_data_is_compared_but_not_shown(void **state)
{
    (void)state;
    json_t *verdict = judged("{kind: Secret, name: s, data: {host: bmV3}}", NULL,
                             "{kind: Secret, name: s, data: {host: b2xk}}");
    assert_json(dig(first_entry(verdict), "findings"),
                yaml("[{type: changed, path: data.host, expected: '***', actual: '***'}]"));
}

static void a_secret_of_many_lines_equals_itself(void **state)
{
    (void)state;
    const char *secret = "{kind: Secret, name: s, data: {ini: YSA9IDENCmIgPSAyCg==}}";
    assert_json(judged(secret, NULL, secret), yaml("{objects: [], undecided: [], unchecked: []}"));
}

#define CLAIM(size)                                                                                \
    "{kind: PersistentVolumeClaim, name: p, spec: {resources: {requests: {storage: " size "}}}}"

static void what_may_be_meant_is_undecided(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", CLAIM("1Gi")},
        {"", "{kind: Secret, name: s}"},
        {CLAIM("1Gi"), CLAIM("5Gi")},
        {"{kind: StatefulSet, name: s, spec: {volumeClaimTemplates: [{metadata: {name: a}}]}}",
         "{kind: StatefulSet, name: s, spec: {volumeClaimTemplates: [{metadata: {name: b}}]}}"},
        {"{kind: ConfigMap, name: c, data: {k: 'a,b'}}",
         "{kind: ConfigMap, name: c, data: {k: 'b,a'}}"},
        {"{kind: Service, name: s, spec: {ports: [{port: 1}, {port: 2}]}}",
         "{kind: Service, name: s, spec: {ports: [{port: 2}, {port: 1}]}}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *verdict = judged(cases[i][0], NULL, cases[i][1]);
        assert_json(dig(verdict, "objects"), yaml("[]"));
        assert_int_equal(json_array_size(dig(verdict, "undecided")), 1);
    }
    assert_string_equal(text_at(first_entry(judged(CLAIM("5Gi"), NULL, CLAIM("1Gi"))), "type"),
                        "stale");
}

#define WITH_TEMPLATE(size)                                                                        \
    "{kind: StatefulSet, name: s, spec: {volumeClaimTemplates: [{metadata: {name: a}, "            \
    "spec: {resources: {requests: {storage: " size "}}}}]}}"

static void a_template_that_is_too_small_is_stale_unless_its_claims_have_grown(void **state)
{
    (void)state;
    json_t *fresh = installation("trial-1", WITH_TEMPLATE("5Gi")), *verdict;
    json_t *edited = installation("trial-2", WITH_TEMPLATE("1Gi"));
    for (int has_grown = 0; has_grown < 2; has_grown++) {
        json_object_set(edited, "claims",
                        yaml("[{metadata: {name: a-s-0}, spec: {resources: {requests: "
                             "{storage: %s}}}}]",
                             has_grown ? "5Gi" : "1Gi"));
        assert_int_equal(specdrift_probe_judge(&verdict, fresh, edited, NULL, true, NULL, NULL), 0);
        assert_int_equal(json_array_size(dig(kept(verdict), "objects")), !has_grown);
    }
    assert_json(dig(judged(WITH_TEMPLATE("1Gi"), NULL, WITH_TEMPLATE("5Gi")), "objects"),
                yaml("[]"));
}

static specdrift_status plan_and_judge(const void *arguments, specdrift_error *error)
{
    json_t *plan = NULL, *verdict = NULL;
    const json_t *twins = dig(arguments, "twins");
    specdrift_status status =
        specdrift_probe_fields(&plan, dig(arguments, "crd"), dig(arguments, "sample"), error);
    status = status ? status
                    : specdrift_probe_judge(&verdict, json_array_get(json_array_get(twins, 0), 0),
                                            dig(arguments, "edited"), twins, true, NULL, error);
    json_decref(plan);
    json_decref(verdict);
    return status;
}

static void failed_allocations_are_survived(void **state)
{
    (void)state;
    const char *properties =
        kept_text(xprintf("%s, %s, env: {type: array, items: {type: object, properties: "
                          "{name: {type: string}, valueFrom: {type: object}}}}",
                          NESTED, PARTS));
    json_t *arguments = kept(json_pack(
        "{sOsOs[[OO]]sO}", "crd", crd_with(properties), "sample", shelf("{parts: [{kind: a}]}"),
        "twins", installation("trial-1", WITH_PASSWORD("YWFhYWFhYWFh", "aaaaaaaaa", "17", "dark")),
        installation("trial-2", WITH_PASSWORD("YmJiYmJiYmJi", "bbbbbbbbb", "18", "dark")), "edited",
        installation("trial-3", WITH_PASSWORD("Y2NjY2NjY2Nj", "ccccccccc", "25", "pale"))));
    fail_each_allocation(plan_and_judge, arguments, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(values_suit_the_schema_and_the_name),
        TEST(each_item_of_a_list_in_the_sample_is_varied),
        TEST(a_pod_spec_and_untyped_fields_are_looked_into),
        TEST(only_the_size_of_the_samples_claim_is_changed),
        TEST(a_rule_binds_the_fields_that_it_names),
        TEST(a_named_object_becomes_an_input),
        TEST(extremes_are_those_that_the_schema_allows),
        TEST(contexts_switch_a_field_on_and_fill_its_siblings),
        TEST(a_map_with_demands_is_a_field_of_its_own),
        TEST(without_a_schema_the_samples_fields_are_tried),
        TEST(a_sample_of_another_version_is_refused),
        TEST(each_type_of_difference_is_named),
        TEST(what_the_server_and_history_decide_is_no_difference),
        TEST(history_is_told_by_its_value_as_well_as_its_name),
        TEST(random_values_are_hidden_and_their_neighbours_compared),
        TEST(what_stands_beside_a_random_password_is_compared),
        TEST(a_value_from_an_earlier_spec_is_no_history),
        TEST(a_secrets_data_is_compared_but_not_shown),
        TEST(a_secret_of_many_lines_equals_itself),
        TEST(what_may_be_meant_is_undecided),
        TEST(a_template_that_is_too_small_is_stale_unless_its_claims_have_grown),
        TEST(failed_allocations_are_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
