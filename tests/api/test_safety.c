/* Tests that no patch leaves an object which the server or a kubelet would refuse. */
#include "support/testing.h"

/* The report on a pair whose extra fields all came from a person, and so stay. */
static json_t *beside_hand_edits(const json_t *desired, json_t *live)
{
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    options.manager = "operator";
    specdrift_report *report;
    with_manager(live, "kubectl-edit", kept(json_deep_copy(live)));
    assert_int_equal(specdrift_compare(&report, desired, live, &options, NULL), SPECDRIFT_OK);
    return report_json(report);
}

static const char *messages_of(const json_t *report)
{
    Buffer messages = {0};
    size_t i;
    const json_t *finding;
    json_array_foreach (dig(first_entry(report), "findings"), i, finding)
        buffer_printf(&messages, "%s; ", text_at(finding, "message"));
    return messages.length ? kept_text(messages.bytes) : "";
}

static void assert_withheld(const json_t *report, const char *message)
{
    assert_contains(messages_of(report), message);
    assert_null(dig(first_entry(report), "patch"));
}

static void a_container_keeps_its_patch_from_conflicting_fields(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"securityContext: {runAsNonRoot: true}", "securityContext: {runAsUser: 0}", "kubelet"},
        {"securityContext: {allowPrivilegeEscalation: false}",
         "securityContext: {privileged: true}", "a privileged container"},
        {"securityContext: {allowPrivilegeEscalation: false}",
         "securityContext: {capabilities: {add: [CAP_SYS_ADMIN]}}", "CAP_SYS_ADMIN"},
        {"ports: [{containerPort: 1, name: web}]",
         "ports: [{containerPort: 1, name: mine}], livenessProbe: {tcpSocket: {port: mine}}",
         "a port that its container lacks"},
        {"resources: {limits: {a/gpu: 2}}", "resources: {limits: {a/gpu: 1}, requests: {a/gpu: 1}}",
         "must equal its limit"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_withheld(beside_hand_edits(deployment_with_container(cases[i][0]),
                                          deployment_with_container(cases[i][1])),
                        cases[i][2]);
}

static void a_pod_keeps_its_patch_from_conflicting_fields(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"containers: [{name: c, securityContext: {runAsNonRoot: true}}]",
         "containers: [{name: c}], securityContext: {runAsUser: 0}", "kubelet"},
        {"containers: [{name: c}], securityContext: {runAsNonRoot: true}",
         "containers: [{name: c}, {name: debug, securityContext: {runAsUser: 0}}]", "kubelet"},
        {"containers: [{name: c}, {name: d}]",
         "containers: [{name: c}], initContainers: [{name: d}]", "would share a name"},
        {"containers: [{name: c, ports: [{containerPort: 1}]}]",
         "containers: [{name: c}, {name: d, ports: [{containerPort: 1}]}]", "listen on one port"},
        {"containers: [{name: c, ports: [{containerPort: 1, hostPort: 2}]}]",
         "containers: [{name: c}], hostNetwork: true", "with hostNetwork"},
        {"containers: [{name: c}], hostPID: true",
         "containers: [{name: c}], shareProcessNamespace: true", "exclude each other"},
        {"containers: [{name: c, securityContext: {runAsUser: 1}}]",
         "containers: [{name: c}], os: {name: windows}", "operating system"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_withheld(
            beside_hand_edits(deployment_with_pod(cases[i][0]), deployment_with_pod(cases[i][1])),
            cases[i][2]);
}

static void a_fault_that_is_there_already_withholds_nothing(void **state)
{
    (void)state;
    json_t *live = deployment_with_container(
        "args: [old], securityContext: {runAsNonRoot: true, runAsUser: 0}");
    const json_t *report = beside_hand_edits(deployment_with_container("args: [new]"), live);
    assert_string_equal(text_at(first_entry(report), "action"), "patch");
}

static void the_rest_of_a_patch_stays(void **state)
{
    (void)state;
    json_t *live = deployment_with_container("securityContext: {runAsUser: 0}");
    const json_t *report = beside_hand_edits(
        deployment_with_container("args: [new], securityContext: {runAsNonRoot: true}"), live);
    assert_json(
        dig(patched(live, dig(first_entry(report), "patch")), "spec"),
        dig(deployment_with_container("args: [new], securityContext: {runAsUser: 0}"), "spec"));
}

static void a_renamed_container_gets_no_twin(void **state)
{
    (void)state;
    static const char *const renamed[] = {"image: 'hub:5000/a:2'", "ports: [{containerPort: 1}]",
                                          "command: [serve]"};
    json_t *desired = deployment_with_pod("containers: [{name: c, image: 'hub:5000/a:1', "
                                          "ports: [{containerPort: 1}], command: [serve]}]");
    for (size_t i = 0; i < COUNT_OF(renamed); i++) {
        json_t *live =
            deployment_with_pod(kept_text(xprintf("containers: [{name: x, %s}]", renamed[i])));
        assert_withheld(beside_hand_edits(desired, live), "x seems to be this one, renamed");
        /* Where the old one goes, the new one may come. */
        assert_string_equal(text_at(first_entry(compare_with(desired, live, true, NULL)), "action"),
                            "patch");
    }
    json_t *stranger = deployment_with_pod("containers: [{name: x, image: 'hub:5000/b:1'}]");
    assert_non_null(dig(first_entry(beside_hand_edits(desired, stranger)), "patch"));
}

static void a_container_stays_while_its_replacement_cannot_be_added(void **state)
{
    (void)state;
    json_t *desired = deployment_with_pod(
        "containers: [{name: b}, {name: c, image: a, volumeMounts: [{name: v, mountPath: /v}]}], "
        "volumes: [{name: v}]");
    json_t *live = deployment_with_pod("containers: [{name: b}, {name: x, image: a}]");
    assert_withheld(compare_with(desired, live, true,
                                 "waivers: [{path: spec.template.spec.volumes, reason: r}]"),
                    "it may stand in for the container c");
}

static void a_move_is_withheld_with_the_entry_that_it_counts_on(void **state)
{
    (void)state;
    json_t *desired = deployment_with_pod(
        "containers: [{name: c}], initContainers: [{name: side}, {name: a}, {name: b}]");
    json_t *live = deployment_with_pod(
        "containers: [{name: c}, {name: side}], initContainers: [{name: b}, {name: a}]");
    assert_withheld(beside_hand_edits(desired, live), "its position depends on");
}

static json_t *claim(const char *size, const char *class_name, const char *phase)
{
    return yaml("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, spec: "
                "{storageClassName: '%s', resources: {requests: {storage: %s}}}, "
                "status: {phase: %s}}",
                class_name, size, phase);
}

static void a_claim_grows_only_if_it_can(void **state)
{
    (void)state;
    json_t *desired = claim("2Gi", "fast", "Bound");
    assert_non_null(dig(
        first_entry(compare_with(desired, claim("1Gi", "fast", "Bound"), false, NULL)), "patch"));
    assert_withheld(compare_with(desired, claim("1Gi", "fast", "Pending"), false, NULL),
                    "until it is bound");
    assert_withheld(compare_with(claim("2Gi", "", "Bound"), claim("1Gi", "", "Bound"), false, NULL),
                    "no storage class");
    json_t *objects =
        yaml("[{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}}]");
    json_array_append(objects, claim("1Gi", "fast", "Bound"));
    specdrift_report *report;
    assert_int_equal(specdrift_compare_all(&report,
                                           yaml("{apiVersion: a/v1, kind: A, metadata: {name: a}}"),
                                           kept(json_pack("[O]", desired)), objects, NULL, NULL),
                     SPECDRIFT_OK);
    assert_withheld(report_json(report), "no storage class");
}

static void a_patch_has_at_most_10000_operations(void **state)
{
    (void)state;
    json_t *live = yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: b}}");
    json_t *desired = kept(json_deep_copy(live));
    for (int i = 0; i < 10000; i++)
        json_object_set_new(dig(desired, "data"), kept_text(xprintf("k%d", i)), json_string("v"));
    const json_t *report = compare_with(desired, live, false, NULL);
    assert_int_equal(json_array_size(dig(first_entry(report), "patch")), 10000);
    json_object_set_new(dig(desired, "data"), "last", json_string("v"));
    assert_withheld(compare_with(desired, live, false, NULL), "10,000 operations");
}

static void a_route_keeps_its_patch_from_conflicting_fields(void **state)
{
    (void)state;
    const char *route = "apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: r}";
    assert_withheld(
        beside_hand_edits(yaml("{%s, spec: {tls: {termination: passthrough}}}", route),
                          yaml("{%s, spec: {tls: {termination: edge, key: k}}}", route)),
        "a passthrough Route");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_container_keeps_its_patch_from_conflicting_fields),
        TEST(a_pod_keeps_its_patch_from_conflicting_fields),
        TEST(a_fault_that_is_there_already_withholds_nothing),
        TEST(the_rest_of_a_patch_stays),
        TEST(a_renamed_container_gets_no_twin),
        TEST(a_container_stays_while_its_replacement_cannot_be_added),
        TEST(a_move_is_withheld_with_the_entry_that_it_counts_on),
        TEST(a_claim_grows_only_if_it_can),
        TEST(a_patch_has_at_most_10000_operations),
        TEST(a_route_keeps_its_patch_from_conflicting_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
