/* Built-in kinds are compared with what the control plane and other writers do to them in mind. */
#include "support/testing.h"

#define RBAC "apiVersion: rbac.authorization.k8s.io/v1, kind: "
#define ACCOUNT "apiVersion: v1, kind: ServiceAccount"
#define POD "apiVersion: v1, kind: Pod"
#define WEBHOOKS "apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration"

typedef struct {
    const char *type;
    const char *desired;
    const char *live;
    const char *summary;
    const char *action;
    const char *managed_fields;
} Case;

static const json_t *report_on(const json_t *desired, const json_t *live)
{
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    specdrift_report *report;
    specdrift_error error;
    options.manager = "op";
    if (specdrift_compare(&report, desired, live, &options, &error))
        fail_msg("%s", error.message);
    return report_json(report);
}

static void check_cases(const Case *cases, size_t count)
{
    for (const Case *each = cases; each < cases + count; each++) {
        const json_t *desired = yaml("{%s, metadata: {name: x}, %s}", each->type, each->desired);
        const json_t *live = yaml("{%s, metadata: {name: x, managedFields: [%s]}, %s}", each->type,
                                  each->managed_fields ? each->managed_fields : "", each->live);
        const json_t *report = report_on(desired, live);
        const json_t *entry = first_entry(report);
        if (!same_text(summary_of(report), each->summary) ||
            !same_text(text_at(entry, "action"), each->action ? each->action : "none"))
            fail_msg("%s against %s: \"%s\", %s", each->desired, each->live, summary_of(report),
                     text_at(entry, "action"));
        if (dig(entry, "patch"))
            assert_null(
                dig(first_entry(report_on(desired, patched(live, dig(entry, "patch")))), "patch"));
    }
}

#define IMAGE(image) "spec: {containers: [{name: c, image: '" image "'}]}"

static void a_digest_is_compared_as_far_as_it_can_be(void **state)
{
    (void)state;
    static const Case cases[] = {
        {POD, IMAGE("a:1"), IMAGE("docker.io/library/a:1@sha256:1"), ""},
        {POD, IMAGE("a"), IMAGE("a:latest@sha256:1"), ""},
        {POD, IMAGE("a:1@sha256:1"), IMAGE("a@sha256:1"), ""},
        {POD, IMAGE("h:5000/a:1"), IMAGE("h:5000/a@sha256:1"),
         "unchecked spec.containers[c].image"},
        {POD, IMAGE("a:2"), IMAGE("a:1@sha256:1"), "changed spec.containers[c].image", "patch"},
        {POD, IMAGE("a:1"), IMAGE("b@sha256:1"), "changed spec.containers[c].image", "patch"},
        {POD, IMAGE("a:1@sha256:1"), IMAGE("a:1"), "changed spec.containers[c].image", "patch"},
        {POD, IMAGE("a@sha256:2"), IMAGE("a@sha256:1"), "changed spec.containers[c].image",
         "patch"},
    };
    check_cases(cases, COUNT_OF(cases));
}

#define TEMPLATE "apiVersion: v1, kind: PodTemplate"
#define NOT_READY "{key: node.kubernetes.io/not-ready, operator: Exists}"

static void a_pod_gets_more_than_a_template_does(void **state)
{
    (void)state;
    static const Case cases[] = {
        {POD, "spec: {containers: [{name: c}], schedulingGates: [{name: g}]}",
         "spec: {nodeName: n1, priority: 0, serviceAccountName: default, enableServiceLinks: true, "
         "tolerations: [" NOT_READY "], volumes: [{name: kube-api-access-1}], containers: "
         "[{name: c, volumeMounts: [{name: kube-api-access-1, mountPath: /t}]}]}",
         ""},
        {POD, "spec: {containers: [], tolerations: [{key: a}]}",
         "spec: {containers: [], tolerations: [{key: a}, " NOT_READY "]}", ""},
        {POD, "spec: {containers: [], tolerations: [{key: b}]}",
         "spec: {containers: [], tolerations: [{key: a}, " NOT_READY "]}",
         "changed spec.tolerations", "recreate"},
        {TEMPLATE, "template: {spec: {tolerations: [{key: a}]}}",
         "template: {spec: {tolerations: [{key: a}, " NOT_READY "]}}",
         "changed template.spec.tolerations", "patch"},
        {TEMPLATE, "template: {spec: {}}", "template: {spec: {nodeName: n1}}",
         "extra template.spec.nodeName", "manual"},
    };
    check_cases(cases, COUNT_OF(cases));
}

#define NAMED_ACCOUNT "template: {spec: {serviceAccountName: a, serviceAccount: a}}"
#define OWNS_IN_POD(manager, operation, fields)                                                    \
    "{manager: " manager ", operation: " operation                                                 \
    ", fieldsV1: {'f:template': {'f:spec': {" fields "}}}}"

static void a_field_that_the_server_copies_keeps_its_writer(void **state)
{
    (void)state;
    static const Case cases[] = {
        {TEMPLATE, "template: {spec: {}}", NAMED_ACCOUNT, "extra template.spec.serviceAccountName",
         "patch", OWNS_IN_POD("op", "Apply", "'f:containers': {}")},
        {TEMPLATE, "template: {spec: {}}", NAMED_ACCOUNT,
         "foreign template.spec.serviceAccountName", NULL,
         OWNS_IN_POD("op", "Update", "'f:containers': {}")},
        {TEMPLATE, "template: {spec: {}}", NAMED_ACCOUNT,
         "foreign template.spec.serviceAccountName", NULL,
         OWNS_IN_POD("op", "Apply", "'f:containers': {}") "," OWNS_IN_POD(
             "other", "Apply", "'f:serviceAccount': {}")},
        {"apiVersion: v1, kind: Secret", "stringData: {}", "data: {a: YQ==, b: Yg==}",
         "extra data.a; foreign data.b", "patch",
         "{manager: op, fieldsV1: {'f:stringData': {'f:a': {}}}}, "
         "{manager: other, fieldsV1: {'f:stringData': {'f:b': {}}}}"},
    };
    check_cases(cases, COUNT_OF(cases));
}

static void a_pod_is_patched_where_the_server_allows_it(void **state)
{
    (void)state;
    static const Case cases[] = {
        {POD, IMAGE("a:2"), "spec: {containers: [{name: c, image: a, imagePullPolicy: Always}]}",
         "changed spec.containers[c].image", "patch"},
        {POD, "spec: {containers: [], tolerations: [{key: b}, {key: a}]}",
         "spec: {containers: [], tolerations: [{key: a}, " NOT_READY "]}",
         "changed spec.tolerations", "patch"},
        {POD, "spec: {containers: [], tolerations: [{key: a}]}",
         "spec: {containers: [], tolerations: [" NOT_READY ", {key: a}]}", ""},
        {POD, "spec: {activeDeadlineSeconds: 5}", "spec: {}", "missing spec.activeDeadlineSeconds",
         "patch"},
        {POD, "spec: {activeDeadlineSeconds: 5}", "spec: {activeDeadlineSeconds: 9}",
         "changed spec.activeDeadlineSeconds", "patch"},
        {POD, "spec: {activeDeadlineSeconds: 9}", "spec: {activeDeadlineSeconds: 5}",
         "changed spec.activeDeadlineSeconds", "recreate"},
    };
    check_cases(cases, COUNT_OF(cases));
}

#define PULL_SECRETS_OF(manager) "{manager: " manager ", fieldsV1: {'f:imagePullSecrets': {}}}"

static void an_accounts_secrets_are_paired_by_name(void **state)
{
    (void)state;
    static const Case cases[] = {
        {ACCOUNT, "imagePullSecrets: [{name: a}]",
         "imagePullSecrets: [{name: x-dockercfg-k2j4h}], secrets: [{name: x-token-k2j4h}]",
         "missing imagePullSecrets[a]", "patch", PULL_SECRETS_OF("op")},
        {ACCOUNT, "imagePullSecrets: []", "imagePullSecrets: [{name: a}]",
         "extra imagePullSecrets[a]", "patch", PULL_SECRETS_OF("op, operation: Apply")},
        {ACCOUNT, "imagePullSecrets: []", "imagePullSecrets: [{name: a}]",
         "foreign imagePullSecrets[a]", NULL, PULL_SECRETS_OF("op, operation: Update")},
        {ACCOUNT, "imagePullSecrets: []", "imagePullSecrets: [{name: a}]",
         "foreign imagePullSecrets[a]", NULL, PULL_SECRETS_OF("other")},
        {ACCOUNT, "imagePullSecrets: []", "imagePullSecrets: [{name: a}]",
         "foreign imagePullSecrets[a]", NULL, PULL_SECRETS_OF("specdrift")},
    };
    check_cases(cases, COUNT_OF(cases));
}

#define HOOK(config) "webhooks: [{name: w, clientConfig: {" config "}}]"

static void what_others_fill_in_stays(void **state)
{
    (void)state;
    static const Case cases[] = {
        {WEBHOOKS, HOOK("url: u"), HOOK("url: u, caBundle: Y2E="), ""},
        {WEBHOOKS, HOOK("url: u, caBundle: Cg=="), HOOK("url: u, caBundle: Y2E="), ""},
        {WEBHOOKS, HOOK("url: u, caBundle: YQ=="), HOOK("url: u, caBundle: Y2E="),
         "changed webhooks[w].clientConfig.caBundle", "patch"},
        {RBAC "ClusterRole", "aggregationRule: {}, rules: [{verbs: [list]}]",
         "aggregationRule: {}, rules: [{verbs: [get]}]", ""},
        {RBAC "ClusterRole", "rules: []", "rules: [{verbs: [get]}]", "changed rules", "patch"},
    };
    check_cases(cases, COUNT_OF(cases));
}

static void order_means_nothing_in_rules_and_metrics(void **state)
{
    (void)state;
    static const Case cases[] = {
        {RBAC "Role", "rules: [{verbs: [a, b]}, {verbs: [c]}]",
         "rules: [{verbs: [c]}, {verbs: [b, a]}]", ""},
        {RBAC "Role", "rules: [{verbs: [a]}, {verbs: [a]}]", "rules: [{verbs: [a]}, {verbs: [c]}]",
         "changed rules", "patch"},
        {"apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler",
         "spec: {metrics: [{type: Pods}, {type: Object}]}",
         "spec: {metrics: [{type: Object}, {type: Pods}]}", ""},
    };
    check_cases(cases, COUNT_OF(cases));
}

static void a_live_object_without_a_kind_is_an_error(void **state)
{
    (void)state;
    const Pair *pair = fixture_pairs();
    specdrift_spec *spec;
    specdrift_report *report;
    specdrift_error error;
    assert_int_equal(specdrift_spec_builtin(&spec, pair->spec_name, NULL), SPECDRIFT_OK);
    const json_t *objects =
        yaml("[{apiVersion: v1, kind: Secret, metadata: {name: a}}, {metadata: {name: b}}]");
    assert_int_not_equal(specdrift_check(&report, spec, pair->resource, objects, NULL, &error),
                         SPECDRIFT_OK);
    assert_contains(error.message, "has no kind");
    assert_string_equal(error.pointer, "/live/1");
    specdrift_spec_free(spec);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_digest_is_compared_as_far_as_it_can_be),
        TEST(a_pod_gets_more_than_a_template_does),
        TEST(a_field_that_the_server_copies_keeps_its_writer),
        TEST(a_pod_is_patched_where_the_server_allows_it),
        TEST(an_accounts_secrets_are_paired_by_name),
        TEST(what_others_fill_in_stays),
        TEST(order_means_nothing_in_rules_and_metrics),
        TEST(a_live_object_without_a_kind_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
