/* What must hold for any object, tried on seeded random ones and on every fixture. */
#include "support/testing.h"

enum { ROUNDS = 1500 };

static const char *pick(uint64_t *seed, const char *const *choices, size_t count)
{
    return choices[random_below(seed, count)];
}

#define PICK(seed, ...)                                                                            \
    pick(seed, (const char *[]){__VA_ARGS__}, sizeof(const char *[]){__VA_ARGS__} / sizeof(char *))

/* Some of the names a to d, in any order. */
static json_t *random_entries(uint64_t *seed, json_t *(*make)(uint64_t *), bool may_repeat)
{
    json_t *list = json_array();
    for (char name[] = "a"; *name <= 'd'; name[0]++)
        for (size_t copies = random_below(seed, may_repeat ? 5 : 4) / 2; copies > 0; copies--) {
            json_t *entry = make(seed);
            json_object_set_new(entry, "name", json_string(name));
            json_array_insert(list, random_below(seed, json_array_size(list) + 1), entry);
        }
    return list;
}

static json_t *random_variable(uint64_t *seed)
{
    return yaml("{%s}", PICK(seed, "", "value: ''", "value: x", "value: $(a)", "value: $(c)$(d)",
                             "valueFrom: {fieldRef: {fieldPath: p}}",
                             "valueFrom: {secretKeyRef: {name: s, key: k}}"));
}

static json_t *random_container(uint64_t *seed)
{
    const char *image = PICK(seed, "i", "'i:1'");
    const char *ports = PICK(seed, "null", "[]", "[{containerPort: 1}]",
                             "[{containerPort: 1, protocol: UDP}, {containerPort: 2}]");
    const char *probe =
        PICK(seed, "null", "{exec: {command: [x]}}", "{httpGet: {port: 1}, periodSeconds: 3}");
    json_t *container = yaml(
        "{image: %s, ports: %s, livenessProbe: %s, %s}", image, ports, probe,
        PICK(seed, "", "args: [x, z]", "args: [z]", "resources: {limits: {cpu: 0.5}}",
             "resources: {limits: {cpu: 500m, memory: 1Gi}}", "securityContext: {runAsUser: 0}"));
    json_object_set_new(container, "env", random_entries(seed, random_variable, true));
    return container;
}

/* These keep running, so that they may have probes, and have names that no container has. */
static json_t *random_init_containers(uint64_t *seed)
{
    json_t *list = random_entries(seed, random_container, false);
    size_t i;
    json_t *container;
    json_array_foreach (list, i, container)
        json_object_update(container, yaml("{name: init-%s, restartPolicy: Always}",
                                           json_string_value(dig(container, "name"))));
    return list;
}

static json_t *random_volume(uint64_t *seed)
{
    return yaml("{%s}", PICK(seed, "", "emptyDir: {}", "emptyDir: {medium: Memory}",
                             "secret: {secretName: s}", "hostPath: {path: /}"));
}

static json_t *random_deployment(uint64_t *seed)
{
    json_t *deployment = deployment_with_pod(
        PICK(seed, "", "nodeSelector: {a: b}", "hostPID: true", "serviceAccountName: a"));
    json_t *pod = dig(deployment, "spec.template.spec");
    json_object_set_new(pod, "containers", random_entries(seed, random_container, false));
    if (!json_array_size(dig(pod, "containers")))
        json_array_append(dig(pod, "containers"), yaml("{name: a, image: i}"));
    json_object_set_new(pod, "initContainers", random_init_containers(seed));
    json_object_set_new(pod, "volumes", random_entries(seed, random_volume, false));
    json_object_update(
        dig(deployment, "spec"),
        yaml("{%s}", PICK(seed, "", "replicas: 0", "replicas: 1", "strategy: {type: Recreate}",
                          "strategy: {rollingUpdate: {maxSurge: 2}}")));
    json_object_update(dig(deployment, "metadata"),
                       yaml("{%s}", PICK(seed, "", "labels: {a: b}", "labels: {a/b: ''}")));
    return deployment;
}

static json_t *patch_of(const json_t *report)
{
    return dig(first_entry(report), "patch");
}

static void an_object_never_drifts_from_itself(void **state)
{
    for (uint64_t round = 0, seed = 1; round < ROUNDS; round++, release_kept(state)) {
        const json_t *object = random_deployment(&seed);
        assert_string_equal(summary_of(compare_with(object, object, true, NULL)), "");
    }
}

static void a_patch_converges(void **state)
{
    for (uint64_t round = 0, seed = 2; round < ROUNDS; round++, release_kept(state)) {
        const json_t *desired = random_deployment(&seed);
        const json_t *live = random_deployment(&seed);
        const json_t *after = patched(live, patch_of(compare_with(desired, live, true, NULL)));
        if (*summary_of(compare_with(desired, after, true, NULL)))
            fail_msg("%s\n%s\n%s", summary_of(compare_with(desired, after, true, NULL)),
                     kept_text(json_dumps(desired, JSON_COMPACT)),
                     kept_text(json_dumps(live, JSON_COMPACT)));
    }
}

static size_t count_in(const json_t *object, const char *word)
{
    size_t count = 0;
    for (const char *at = kept_text(json_dumps(dig(object, "spec"), 0)); (at = strstr(at, word));
         at++)
        count++;
    return count;
}

static void what_others_added_survives_a_patch(void **state)
{
    for (uint64_t round = 0, seed = 3; round < ROUNDS; round++, release_kept(state)) {
        json_t *desired = random_deployment(&seed);
        json_t *live = random_deployment(&seed);
        json_t *pod = dig(live, "spec.template.spec");
        json_t *shared = yaml("{name: shared, env: [{name: OLD}]}");
        json_array_append(dig(desired, "spec.template.spec.containers"), yaml("{name: shared}"));
        json_array_append(dig(pod, "containers"), shared);
        with_manager(live, "operator", kept(json_deep_copy(live)));
        json_array_insert(dig(shared, "env"), random_below(&seed, 2), yaml("{name: stranger}"));
        json_object_set(dig(live, "spec.template.metadata"), "annotations", yaml("{stranger: x}"));
        for (const char *const *list =
                 (const char *[]){"containers", "initContainers", "volumes", NULL};
             *list; list++)
            json_array_insert(dig(pod, *list),
                              random_below(&seed, json_array_size(dig(pod, *list)) + 1),
                              yaml("{name: stranger}"));
        const json_t *after = patched(live, patch_of(compare_with(desired, live, false, NULL)));
        assert_int_equal(count_in(after, "stranger"), 5);
        assert_int_equal(count_in(after, "OLD"), 0);
    }
}

typedef struct {
    const Pair *pair;
    const specdrift_spec *spec;
    size_t judged;
} Subject;

/* A check may fail only for lack of a field that names an object or entry, and must say why. */
static void judge(Subject *subject, const char *changed)
{
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    specdrift_report *report;
    specdrift_error error;
    options.strict = true;
    options.params = dig(subject->pair->expectation, "params");
    if (specdrift_check(&report, subject->spec, subject->pair->resource, subject->pair->objects,
                        &options, &error) == SPECDRIFT_OK)
        subject->judged++;
    else if (!strstr(error.message, "has no") && !strstr(error.message, "gets no name"))
        fail_msg("%s without %s: %s", subject->pair->folder, changed, error.message);
    specdrift_report_free(report);
}

static void take_out_each_field(Subject *subject, json_t *json)
{
    size_t i;
    const char *key;
    json_t *child;
    json_array_foreach (json, i, child)
        take_out_each_field(subject, child);
    json_t *fields = json_is_object(json) ? json_copy(json) : NULL;
    json_object_foreach (fields, key, child) {
        json_object_del(json, key);
        judge(subject, key);
        json_object_set(json, key, json_null());
        judge(subject, key);
        json_object_set(json, key, child);
        take_out_each_field(subject, child);
    }
    json_decref(fields);
}

static void any_field_may_be_absent_or_null(void **state)
{
    (void)state;
    for (const Pair *pair = fixture_pairs(); pair->folder; pair++) {
        specdrift_spec *spec;
        assert_int_equal(specdrift_spec_builtin(&spec, pair->spec_name, NULL), SPECDRIFT_OK);
        Subject subject = {pair, spec, 0};
        take_out_each_field(&subject, pair->resource);
        take_out_each_field(&subject, pair->objects);
        if (subject.judged <= 10)
            fail_msg("%s: only %zu checks", pair->folder, subject.judged);
        specdrift_spec_free(spec);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_object_never_drifts_from_itself),
        TEST(a_patch_converges),
        TEST(what_others_added_survives_a_patch),
        TEST(any_field_may_be_absent_or_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
