/* Tests how field managers and waivers decide the findings and their patches. */
#include "support/testing.h"

#define POD "/spec/template/spec"

static json_t *compare(const json_t *desired, const json_t *live)
{
    return compare_with(desired, live, false, NULL);
}

static json_t *first_finding(const json_t *report)
{
    return json_array_get(dig(first_entry(report), "findings"), 0);
}

static json_t *edits_of(const json_t *report)
{
    json_t *edits = kept(json_array());
    size_t i;
    json_t *operation;
    json_array_foreach (dig(first_entry(report), "patch"), i, operation)
        if (!same_text(text_at(operation, "op"), "test"))
            json_array_append(edits, operation);
    return edits;
}

/* A live Deployment of which the operator wrote one part, and `other` a second. */
static json_t *written(const char *whole, const char *operators, const char *other,
                       const char *others)
{
    json_t *live = with_manager(deployment_with_container(whole), "operator",
                                deployment_with_container(operators));
    if (other)
        with_manager(live, other,
                     yaml("spec: {template: {spec: {containers: [{name: c, %s}]}}}", others));
    return live;
}

static void an_extra_entry_goes_only_if_the_operator_wrote_it(void **state)
{
    (void)state;
    json_t *live = written("env: [{name: OLD}, {name: ADDED}, {name: INJECTED}]",
                           "env: [{name: OLD}]", "kubectl-set", "env: [{name: ADDED}]");
    json_t *report = compare(deployment_with_container(""), live);
    assert_string_equal(summary_of(report),
                        "extra containers[c].env[OLD]; foreign "
                        "containers[c].env[ADDED]; foreign containers[c].env[INJECTED]");
    assert_string_equal(text_at(first_finding(report), "manager"), "operator");
    assert_json(edits_of(report), yaml("[{op: remove, path: " POD "/containers/0/env/0}]"));
    report = compare_with(deployment_with_container(""), live, true, NULL);
    assert_int_equal(json_array_size(edits_of(report)), 3);
}

static void what_specdrift_wrote_is_the_operators_and_what_is_shared_is_not(void **state)
{
    (void)state;
    json_t *desired = deployment_with_container("");
    const char *env = "env: [{name: A}]";
    assert_string_equal(summary_of(compare(desired, written(env, "", "specdrift", env))),
                        "extra containers[c].env[A]");
    assert_string_equal(summary_of(compare(desired, written(env, env, "helm", env))),
                        "foreign containers[c].env[A]");
    json_t *report = compare(desired, written(env, "", "ancient-changes", env));
    assert_string_equal(text_at(first_entry(report), "action"), "manual");
}

static void a_struct_is_split_between_its_writers(void **state)
{
    (void)state;
    json_t *desired = deployment_with_container("");
    const char *both = "resources: {limits: {cpu: 1, memory: 1Gi}}";
    assert_string_equal(summary_of(compare(desired, written(both, both, NULL, NULL))),
                        "extra containers[c].resources");
    assert_string_equal(summary_of(compare(desired, written(both, "resources: {}", NULL, NULL))),
                        "foreign containers[c].resources");
    assert_string_equal(
        summary_of(compare(desired, written(both, "resources: {limits: {cpu: 1}}", NULL, NULL))),
        "extra containers[c].resources.limits.cpu; foreign containers[c].resources.limits.memory");
    const char *probe = "livenessProbe: {exec: {command: [a]}, periodSeconds: 5}";
    assert_string_equal(
        summary_of(
            compare(desired, written(probe, "livenessProbe: {exec: {command: [a]}}", NULL, NULL))),
        "extra containers[c].livenessProbe");
}

static void without_managed_fields_nothing_is_guessed(void **state)
{
    (void)state;
    json_t *live = deployment_with_container("env: [{name: A}]");
    json_object_set(dig(live, "metadata"), "annotations",
                    yaml("{a.b/c: x, deployment.kubernetes.io/revision: '2'}"));
    specdrift_report *raw;
    specdrift_compare(&raw, deployment_with_container(""), live, NULL, NULL);
    assert_true(specdrift_report_lacks_managed_fields(raw));
    json_t *report = report_json(raw);
    assert_string_equal(summary_of(report),
                        "extra containers[c].env[A]; unchecked metadata.annotations[\"a.b/c\"]");
    assert_string_equal(text_at(first_entry(report), "action"), "manual");
    assert_null(dig(first_entry(report), "patch"));
    assert_contains(text_at(first_finding(report), "message"), "--show-managed-fields");
}

static void a_changed_value_names_the_stranger_who_wrote_it(void **state)
{
    (void)state;
    json_t *report = compare(deployment_with_container("image: a"),
                             written("image: b", "image: b", "kubectl-set", "image: b"));
    assert_json(first_finding(report),
                yaml("{type: changed, path: 'spec.template.spec.containers[c].image', "
                     "because: [], expected: a, actual: b, manager: kubectl-set}"));
}

static void a_new_entry_follows_its_nearest_desired_sibling(void **state)
{
    (void)state;
    json_t *live = written("env: [{name: X}, {name: B}, {name: OLD}, {name: W}]",
                           "env: [{name: B}, {name: OLD}]", NULL, NULL);
    json_t *report = compare(
        deployment_with_container("env: [{name: A}, {name: B}, {name: C}, {name: D}]"), live);
    const json_t *container = json_array_get(
        dig(patched(live, dig(first_entry(report), "patch")), "spec.template.spec.containers"), 0);
    assert_json(dig(container, "env"),
                yaml("[{name: A}, {name: X}, {name: B}, {name: C}, {name: D}, {name: W}]"));
}

static void a_patch_makes_the_parents_that_it_needs(void **state)
{
    (void)state;
    json_t *desired = deployment_with_container("env: [{name: A}, {name: B}]");
    json_object_set(dig(desired, "spec.template.metadata"), "annotations", yaml("{a/b~: x}"));
    json_t *live = deployment_with_container("env: null");
    json_object_del(dig(live, "spec.template"), "metadata");
    json_object_del(dig(live, "spec"), "selector");
    json_object_del(dig(desired, "spec"), "selector");
    assert_json(edits_of(compare(desired, live)),
                yaml("[{op: add, path: /spec/template/metadata, value: {labels: {app: web}, "
                     "annotations: {a/b~: x}}},"
                     " {op: add, path: " POD "/containers/0/env, value: [{name: A}, {name: B}]}]"));
}

static void guards_are_the_best_that_the_object_offers(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"uid: u, generation: 3, resourceVersion: '9'",
         "{op: test, path: /metadata/uid, value: u}, {op: test, path: /metadata/generation, value: "
         "3}"},
        {"resourceVersion: '9'", "{op: test, path: /metadata/resourceVersion, value: '9'}"},
        {"", "{op: test, path: " POD "/containers/0/name, value: c}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *live = deployment_with_container("image: old");
        json_object_update(dig(live, "metadata"), yaml("{%s}", cases[i][0]));
        assert_json(
            dig(first_entry(compare(deployment_with_container("image: new"), live)), "patch"),
            yaml("[%s, {op: replace, path: " POD "/containers/0/image, value: new}]", cases[i][1]));
    }
}

static void new_labels_are_guarded_by_the_resource_version_too(void **state)
{
    (void)state;
    json_t *desired = deployment_with_pod("");
    json_t *live = deployment_with_pod("");
    json_object_set(dig(desired, "metadata"), "labels", yaml("{a: b}"));
    json_object_update(dig(live, "metadata"), yaml("{generation: 3, resourceVersion: '9'}"));
    const json_t *guard = json_array_get(dig(first_entry(compare(desired, live)), "patch"), 1);
    assert_string_equal(text_at(guard, "path"), "/metadata/resourceVersion");
}

static void a_patch_is_encoded_as_go_would(void **state)
{
    (void)state;
    char *text;
    assert_int_equal(
        specdrift_patch_encode(&text, yaml("[\"a&b<\\e\\n/\\u00e9\\u2028\", 0.1, null]"), NULL), 0);
    assert_string_equal(text, "[\"a\\u0026b\\u003c\\u001b\\n/\u00e9\\u2028\",0.1,null]");
    specdrift_text_free(text);
}

static void both_names_of_a_service_account_go_together(void **state)
{
    (void)state;
    json_t *live = deployment_with_pod("serviceAccountName: a, serviceAccount: a");
    assert_json(edits_of(compare_with(deployment_with_pod(""), live, true, NULL)),
                yaml("[{op: remove, path: " POD "/serviceAccountName}, {op: remove, path: " POD
                     "/serviceAccount}]"));
}

static void a_new_selector_needs_a_new_object(void **state)
{
    (void)state;
    json_t *desired = deployment_with_container("image: new");
    json_object_set(dig(desired, "spec.selector"), "matchLabels", yaml("{app: shop}"));
    json_object_set(dig(desired, "spec.template.metadata"), "labels", yaml("{app: shop}"));
    json_t *report = compare(desired, deployment_with_container("image: old"));
    assert_string_equal(text_at(first_entry(report), "action"), "recreate");
    assert_json(edits_of(report),
                yaml("[{op: replace, path: " POD "/containers/0/image, value: new}]"));
}

static const char *action_for(const char *kind, const char *desired, const char *live)
{
    const char *format = "{apiVersion: v1, kind: %s, metadata: {name: x}, %s}";
    return text_at(first_entry(compare(yaml(format, kind, desired), yaml(format, kind, live))),
                   "action");
}

static void a_claim_only_grows(void **state)
{
    (void)state;
    const char *small = "spec: {resources: {requests: {storage: 1Gi}}}";
    const char *large = "spec: {resources: {requests: {storage: 2Gi}}}";
    assert_string_equal(action_for("PersistentVolumeClaim", large, small), "patch");
    assert_string_equal(action_for("PersistentVolumeClaim", small, large), "manual");
    assert_string_equal(action_for("PersistentVolumeClaim", "spec: {storageClassName: a}",
                                   "spec: {storageClassName: b}"),
                        "manual");
    assert_string_equal(
        action_for("PersistentVolumeClaim", "spec: {}", "spec: {storageClassName: b}"), "none");
    assert_string_equal(
        action_for("ConfigMap", "data: {a: x}, immutable: true", "data: {a: z}, immutable: true"),
        "recreate");
}

static void unhooking_a_claim_is_destructive(void **state)
{
    (void)state;
    json_t *claimed =
        deployment_with_pod("volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]");
    json_t *scratch = deployment_with_pod("volumes: [{name: v, emptyDir: {}}]");
    json_t *report = compare(scratch, claimed);
    assert_true(json_is_true(dig(first_finding(report), "destructive")));
    assert_true(json_is_true(dig(first_entry(report), "restartsPods")));
    assert_null(dig(first_finding(compare(claimed, scratch)), "destructive"));
    const char *pod = "volumes: [{name: v, persistentVolumeClaim: {claimName: d}}], containers: "
                      "[{name: c, volumeMounts: [%s]}]";
    report = compare_with(deployment_with_pod(kept_text(xprintf(pod, ""))),
                          deployment_with_pod(kept_text(xprintf(pod, "{name: v, mountPath: /v}"))),
                          true, NULL);
    assert_true(json_is_true(dig(first_finding(report), "destructive")));
}

static void a_volume_stays_while_a_stranger_mounts_it(void **state)
{
    (void)state;
    json_t *live = deployment_with_pod("volumes: [{name: v}], containers: [{name: c}, {name: "
                                       "agent, volumeMounts: [{name: v, mountPath: /v}]}]");
    with_manager(live, "operator",
                 deployment_with_pod("volumes: [{name: v}], containers: [{name: c}]"));
    json_t *report = compare(deployment_with_container(""), live);
    assert_string_equal(summary_of(report), "extra volumes[v]; foreign containers[agent]");
    assert_null(dig(first_entry(report), "patch"));
}

static void a_port_displaces_another_of_its_name(void **state)
{
    (void)state;
    json_t *live = written("ports: [{name: http, containerPort: 80}]", "", NULL, NULL);
    assert_string_equal(
        summary_of(
            compare(deployment_with_container("ports: [{name: http, containerPort: 81}]"), live)),
        "missing containers[c].ports[81/TCP]; extra containers[c].ports[80/TCP]");
}

static void waivers_bind_the_patch_too(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"path: 'spec.template.spec.containers[*].image'", "waived containers[c].image"},
        {"path: 'spec.template.spec.containers[*]'", "waived containers[c].image"},
        {"manager: kubectl-set", "waived containers[c].image"},
        {"kind: Deployment, name: web", "waived containers[c].image"},
        {"manager: helm", "changed containers[c].image"},
        {"kind: Service", "changed containers[c].image"},
        {"path: spec, name: other", "changed containers[c].image"},
        {"path: spec, namespace: other", "changed containers[c].image"},
        {"path: spec, resource: other", "changed containers[c].image"},
        {"path: 'spec.template.spec.containers[d]'", "changed containers[c].image"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *report =
            compare_with(deployment_with_container("image: a"),
                         written("image: b", "", "kubectl-set", "image: b"), false,
                         kept_text(xprintf("waivers: [{%s, reason: agreed}]", cases[i][0])));
        assert_string_equal(summary_of(report), cases[i][1]);
        assert_int_equal(json_array_size(edits_of(report)), starts_with(cases[i][1], "changed"));
    }
}

static void a_waiver_reaches_inside_what_is_replaced_whole(void **state)
{
    (void)state;
    json_t *report =
        compare_with(deployment_with_pod("nodeSelector: {a: new}"),
                     deployment_with_pod("nodeSelector: {a: old, b.c/d: x, e: x}"), false,
                     "waivers: [{path: 'spec.template.spec.nodeSelector[\"b.c/d\"]', reason: r}]");
    assert_json(edits_of(report),
                yaml("[{op: replace, path: " POD
                     "/nodeSelector/a, value: new}, {op: remove, path: " POD "/nodeSelector/e}]"));
}

static void a_mirror_still_shows_a_wrong_tag(void **state)
{
    (void)state;
    const char *rules = "rewrites: [{from: hub.example/, to: mirror.example/hub/}]";
    json_t *desired = deployment_with_container("image: 'hub.example/a:2'");
    assert_string_equal(
        summary_of(compare_with(
            desired, deployment_with_container("image: 'mirror.example/hub/a:2'"), false, rules)),
        "");
    assert_string_equal(summary_of(compare_with(desired, desired, false, rules)), "");
    json_t *report = compare_with(
        desired, deployment_with_container("image: 'mirror.example/hub/a:1'"), false, rules);
    assert_string_equal(text_at(first_finding(report), "expected"), "mirror.example/hub/a:2");
}

static void bad_rules_are_refused_with_their_place(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"waivers: []", "", "format version is missing"},
        {"specdrift: 2", "/specdrift", "format version 1, not 2"},
        {"specdrift: 1, waiver: []", "/waiver", "did you mean \"waivers\""},
        {"specdrift: 1, waivers: [{path: a}]", "/waivers/0", "\"reason\" is missing"},
        {"specdrift: 1, waivers: [{reason: r}]", "/waivers/0", "needs a path"},
        {"specdrift: 1, waivers: [{path: 'a[', reason: r}]", "/waivers/0/path", "not closed"},
        {"specdrift: 1, rewrites: [{from: a, to: ''}]", "/rewrites/0/to", "empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        specdrift_error error;
        assert_int_equal(specdrift_rules_validate(yaml("{%s}", cases[i][0]), &error),
                         SPECDRIFT_INVALID);
        assert_string_equal(error.pointer, cases[i][1]);
        assert_contains(error.message, cases[i][2]);
    }
}

static void secrets_are_masked_only_on_request(void **state)
{
    (void)state;
    static const struct {
        const char *fields;
        bool is_secret;
    } cases[] = {
        {"env: [{name: DB_PASSWORD, value: hunter2}]", true},
        {"env: [{name: apiToken, value: hunter2}]", true},
        {"env: [{name: SIGNING_KEY, value: hunter2}]", true},
        {"env: [{name: URL, value: 'pg://me:hunter2@db/x'}]", true},
        {"env: [{name: URL, value: 'jdbc:pg://db?password=hunter2'}]", true},
        {"args: ['me:hunter2@tcp(db)/x']", true},
        {"args: [--token=hunter2]", true},
        {"env: [{name: KEYCLOAK_URL, value: hunter2}]", false},
        {"env: [{name: TLS_SECRET_NAME, value: hunter2}]", false},
        {"env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: hunter2, key: k}}}]", false},
        {"args: ['pg://hunter2:$(PASSWORD)@db', --tls-key-file=/k]", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        specdrift_report *report;
        json_t *masked;
        specdrift_compare(&report, deployment_with_container(cases[i].fields),
                          deployment_with_container(""), NULL, NULL);
        specdrift_report_masked(&masked, report, NULL);
        assert_contains(kept_text(json_dumps(report_json(report), 0)), "hunter2");
        assert_int_equal(!strstr(kept_text(json_dumps(kept(masked), 0)), "hunter2"),
                         cases[i].is_secret);
        assert_int_equal(json_is_true(dig(first_entry(masked), "patchWithheld")),
                         cases[i].is_secret);
    }
}

static void a_writer_of_the_status_owns_nothing_in_the_spec(void **state)
{
    (void)state;
    const char *env = "env: [{name: A}]";
    json_t *live = written(env, env, "reporter", env);
    json_object_set(json_array_get(dig(live, "metadata.managedFields"), 1), "subresource",
                    yaml("status"));
    assert_string_equal(summary_of(compare(deployment_with_container(""), live)),
                        "extra containers[c].env[A]");
}

static void a_volume_stays_for_an_init_container_that_mounts_it(void **state)
{
    (void)state;
    json_t *live = deployment_with_pod(
        "containers: [{name: c}], volumes: [{name: v}], "
        "initContainers: [{name: injected, volumeMounts: [{name: v, mountPath: /v}]}]");
    with_manager(live, "operator",
                 deployment_with_pod("containers: [{name: c}], volumes: [{name: v}]"));
    json_t *report = compare(deployment_with_container(""), live);
    assert_contains(text_at(first_finding(report), "message"), "still uses this volume");
    assert_null(dig(first_entry(report), "patch"));
    assert_false(json_is_true(dig(first_entry(report), "restartsPods")));
}

static void a_waived_alternative_stays(void **state)
{
    (void)state;
    json_t *report = compare_with(
        deployment_with_container("env: [{name: A, value: a}]"),
        deployment_with_container("env: [{name: A, valueFrom: {secretKeyRef: {name: s}}}]"), false,
        "waivers: [{path: 'spec.template.spec.containers[c].env[A].valueFrom', reason: r}]");
    assert_string_equal(summary_of(report), "waived containers[c].env[A].valueFrom");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_extra_entry_goes_only_if_the_operator_wrote_it),
        TEST(what_specdrift_wrote_is_the_operators_and_what_is_shared_is_not),
        TEST(a_struct_is_split_between_its_writers),
        TEST(without_managed_fields_nothing_is_guessed),
        TEST(a_changed_value_names_the_stranger_who_wrote_it),
        TEST(a_new_entry_follows_its_nearest_desired_sibling),
        TEST(a_patch_makes_the_parents_that_it_needs),
        TEST(guards_are_the_best_that_the_object_offers),
        TEST(new_labels_are_guarded_by_the_resource_version_too),
        TEST(a_patch_is_encoded_as_go_would),
        TEST(both_names_of_a_service_account_go_together),
        TEST(a_new_selector_needs_a_new_object),
        TEST(a_claim_only_grows),
        TEST(unhooking_a_claim_is_destructive),
        TEST(a_volume_stays_while_a_stranger_mounts_it),
        TEST(a_port_displaces_another_of_its_name),
        TEST(waivers_bind_the_patch_too),
        TEST(a_waiver_reaches_inside_what_is_replaced_whole),
        TEST(a_mirror_still_shows_a_wrong_tag),
        TEST(bad_rules_are_refused_with_their_place),
        TEST(secrets_are_masked_only_on_request),
        TEST(a_writer_of_the_status_owns_nothing_in_the_spec),
        TEST(a_volume_stays_for_an_init_container_that_mounts_it),
        TEST(a_waived_alternative_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
