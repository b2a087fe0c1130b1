/* Values are compared by what they mean to the server, not by how they are spelt. */
#include "support/testing.h"

typedef struct {
    const char *desired;
    const char *live;
    const char *findings;
} Case;

/* Checks each case's findings, and that its patch leaves nothing more to patch. */
static void check_cases(const Case *cases, size_t count, json_t *(*make)(const char *))
{
    for (const Case *each = cases; each < cases + count; each++) {
        const json_t *desired = make(each->desired);
        const json_t *live = make(each->live);
        const json_t *report = compare_with(desired, live, true, NULL);
        if (!same_text(summary_of(report), each->findings))
            fail_msg("%s against %s: \"%s\"", each->desired, each->live, summary_of(report));
        const json_t *entry = first_entry(report);
        if (same_text(text_at(entry, "action"), "patch"))
            assert_string_equal(
                summary_of(compare_with(desired, patched(live, dig(entry, "patch")), true, NULL)),
                "");
    }
}

static void containers_fill_in_their_defaults(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"image: a",
         "image: a, terminationMessagePath: /dev/termination-log, resources: {}, "
         "terminationMessagePolicy: File",
         ""},
        {"image: a", "image: a, terminationMessagePolicy: FallbackToLogsOnError",
         "extra containers[c].terminationMessagePolicy"},

        {"ports: [{containerPort: 80}]", "ports: [{containerPort: 80, protocol: TCP}]", ""},
        {"ports: [{containerPort: 53, protocol: UDP}]", "ports: [{containerPort: 53}]",
         "missing containers[c].ports[53/UDP]; extra containers[c].ports[53/TCP]"},
        {"livenessProbe: {httpGet: {port: 80}, timeoutSeconds: 0}",
         "livenessProbe: {httpGet: {port: 80, path: /, scheme: HTTP}, timeoutSeconds: 1, "
         "periodSeconds: 10, successThreshold: 1, failureThreshold: 3}",
         ""},
        {"livenessProbe: {httpGet: {port: 80}, timeoutSeconds: 0}",
         "livenessProbe: {httpGet: {port: 80}, timeoutSeconds: 5}",
         "changed containers[c].livenessProbe.timeoutSeconds"},
        {"livenessProbe: {grpc: {port: 1}}", "livenessProbe: {grpc: {port: 1, service: ''}}", ""},
        {"livenessProbe: {httpGet: {port: 80}}", "livenessProbe: {httpGet: {port: '80'}}",
         "changed containers[c].livenessProbe.httpGet.port"},
        {"lifecycle: {preStop: {httpGet: {port: 1}}}",
         "lifecycle: {preStop: {httpGet: {port: 1, path: /, scheme: HTTP}}}", ""},
        {"env: [{name: A, valueFrom: {fieldRef: {fieldPath: x}}}]",
         "env: [{name: A, valueFrom: {fieldRef: {fieldPath: x, apiVersion: v1}}}]", ""},
        {"env: [{name: A, valueFrom: {resourceFieldRef: {resource: x}}}]",
         "env: [{name: A, valueFrom: {resourceFieldRef: {resource: x, divisor: '0'}}}]", ""},
    };
    check_cases(cases, COUNT_OF(cases), deployment_with_container);
}

static void the_pull_policy_follows_the_desired_image(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"image: a", "image: a, imagePullPolicy: Always", ""},
        {"image: 'h:5000/a'", "image: 'h:5000/a', imagePullPolicy: Always", ""},
        {"image: 'a:latest@sha256:1'", "image: 'a:latest@sha256:1', imagePullPolicy: Always", ""},
        {"image: 'a:1'", "image: 'a:1', imagePullPolicy: IfNotPresent", ""},
        {"image: 'a@sha256:1'", "image: 'a@sha256:1', imagePullPolicy: IfNotPresent", ""},
        {"image: Bad", "image: Bad, imagePullPolicy: IfNotPresent", ""},
        {"image: 'a:1'", "image: 'a:latest', imagePullPolicy: Always",
         "changed containers[c].image; extra containers[c].imagePullPolicy"},
        {"image: nginx", "image: 'docker.io/library/nginx:latest'", ""},
        {"image: team/app", "image: 'index.docker.io/team/app:latest'", ""},
        {"image: localhost/app", "image: docker.io/localhost/app", "changed containers[c].image"},
    };
    check_cases(cases, COUNT_OF(cases), deployment_with_container);
}

static void quantities_compare_by_value(void **state)
{
    (void)state;
    static const char *const pairs[][3] = {
        {"0.5", "500m", ""},
        {"'1.0'", "1000m", ""},
        {"1024Mi", "1Gi", ""},
        {"1.5Gi", "1536Mi", ""},
        {"1.1Gi", "1181116006400m", ""},
        {"1000M", "1G", ""},
        {"'1e3'", "1k", ""},
        {"'+1'", "'01'", ""},
        {"0Gi", "'0'", ""},
        {"1n", "1m", ""},
        {"1.0005", "1001m", ""},
        {"8Ei", "'9223372036854775807'", ""},
        {"1G", "1Gi", "changed containers[c].resources.limits.cpu"},
        {"'9007199254740993'", "'9007199254740992'", "changed containers[c].resources.limits.cpu"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        check_cases(&(Case){kept_text(xprintf("resources: {limits: {cpu: %s}}", pairs[i][0])),
                            kept_text(xprintf("resources: {limits: {cpu: %s}}", pairs[i][1])),
                            pairs[i][2]},
                    1, deployment_with_container);
}

static void empty_values_go_unless_the_server_keeps_them(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"hostNetwork: false, nodeSelector: {}, tolerations: [], hostname: ''", "", ""},
        {"affinity: {}, securityContext: null", "securityContext: {}", ""},
        {"hostNetwork: false", "hostNetwork: true", "changed hostNetwork"},
        {"automountServiceAccountToken: false", "", "missing automountServiceAccountToken"},
        {"", "enableServiceLinks: false", "extra enableServiceLinks"},
        {"terminationGracePeriodSeconds: 0", "terminationGracePeriodSeconds: 30",
         "changed terminationGracePeriodSeconds"},
        {"securityContext: {runAsUser: 0}", "securityContext: {}",
         "missing securityContext.runAsUser"},
        {"nodeSelector: {a: ''}", "", "missing nodeSelector"},
        {"volumes: [{name: v}]", "volumes: [{name: v, emptyDir: {}}]", ""},
        {"volumes: [{name: v, secret: {secretName: s}}]",
         "volumes: [{name: v, secret: {secretName: s, defaultMode: 420}}]", ""},
        {"volumes: [{name: v, secret: {secretName: s, defaultMode: 0}}]",
         "volumes: [{name: v, secret: {secretName: s, defaultMode: 420}}]",
         "changed volumes[v].secret.defaultMode"},
        {"volumes: [{name: v, emptyDir: {sizeLimit: 100u}}]",
         "volumes: [{name: v, emptyDir: {sizeLimit: 1m}}]",
         "changed volumes[v].emptyDir.sizeLimit"},
        {"volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: t}}]}}]",
         "volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: t, "
         "expirationSeconds: 3600}}]}}]",
         ""},
        {"serviceAccount: a", "serviceAccountName: a, serviceAccount: a", ""},
        {"serviceAccountName: a", "serviceAccount: a", ""},
    };
    check_cases(cases, COUNT_OF(cases), deployment_with_pod);
}

static void stating_one_alternative_rules_out_the_others(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"env: [{name: A, value: ''}]", "env: [{name: A}]", ""},
        {"env: [{name: A}]", "env: [{name: A, value: x}]", "changed containers[c].env[A].value"},
        {"env: [{name: A, value: 1}]", "env: [{name: A, value: '1'}]", ""},
        {"env: [{name: A, value: ''}]", "env: [{name: A, valueFrom: {fieldRef: {fieldPath: x}}}]",
         "changed containers[c].env[A]"},
        {"env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}]",
         "env: [{name: A, value: x}]", "changed containers[c].env[A]"},
        {"env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}]",
         "env: [{name: A, valueFrom: {configMapKeyRef: {name: s, key: k}}}]",
         "changed containers[c].env[A].valueFrom"},
        {"livenessProbe: {exec: {command: [a]}, periodSeconds: 5}",
         "livenessProbe: {tcpSocket: {port: 1}}",
         "changed containers[c].livenessProbe; missing containers[c].livenessProbe.periodSeconds"},
    };
    check_cases(cases, COUNT_OF(cases), deployment_with_container);
}

static void order_counts_only_where_it_changes_behaviour(void **state)
{
    (void)state;
    static const Case containers[] = {
        {"env: [{name: A}, {name: B}]", "env: [{name: B}, {name: A}]", ""},
        {"args: [a, b]", "args: [b, a]", "changed containers[c].args"},
        {"env: [{name: A}, {name: B, value: $(A)}]", "env: [{name: B, value: $(A)}, {name: A}]",
         "changed containers[c].env[B]"},
        {"env: [{name: A}, {name: B, value: $$(A)}]", "env: [{name: B, value: $$(A)}, {name: A}]",
         ""},
        {"env: [{name: B, value: $(A)}, {name: A}]", "env: [{name: A}, {name: B, value: $(A)}]",
         "changed containers[c].env[A]"},
        {"env: [{name: Z}, {name: A}, {name: B, value: $(A)}]",
         "env: [{name: B, value: $(A)}, {name: Z}]", "missing containers[c].env[A]"},
        {"env: [{name: A, value: x}]", "env: [{name: A, value: old}, {name: A, value: x}]", ""},
        {"env: [{name: A, value: x}]", "env: [{name: A, value: x}, {name: A, value: old}]",
         "changed containers[c].env[A].value"},
        {"", "env: [{name: A}, {name: A, value: x}]", "extra containers[c].env[A]"},
        {"env: [{name: P, value: a}, {name: P, value: $(P)b}]",
         "env: [{name: P, value: a}, {name: P, value: $(P)b}]", ""},
        {"env: [{name: P, value: a}, {name: P, value: $(P)b}]",
         "env: [{name: X}, {name: P, value: z}, {name: P, value: $(P)b}]",
         "extra containers[c].env[X]; changed containers[c].env"},
    };
    static const Case pods[] = {
        {"containers: [{name: a}, {name: b}]", "containers: [{name: b}, {name: a}]", ""},
        {"initContainers: [{name: a}, {name: b}, {name: c}]",
         "initContainers: [{name: c}, {name: b}, {name: a}]",
         "changed initContainers[b]; changed initContainers[c]"},
        {"tolerations: [{key: a}, {key: b}]", "tolerations: [{key: b}, {key: a}]",
         "changed tolerations"},
    };
    check_cases(containers, COUNT_OF(containers), deployment_with_container);
    check_cases(pods, COUNT_OF(pods), deployment_with_pod);
}

/* "apiVersion Kind fields". */
static json_t *any_object(const char *text)
{
    char api_version[32];
    char kind[32];
    int length = 0;
    assert_int_equal(sscanf(text, "%31s %31s%n", api_version, kind, &length), 2);
    return yaml("{apiVersion: %s, kind: %s, metadata: {name: x}, %s}", api_version, kind,
                text + length);
}

#define SERVICE "v1 Service spec: "
#define POLICY "networking.k8s.io/v1 NetworkPolicy spec: "
#define CUSTOM "example.com/v1 Shelf spec: "

static void other_kinds_have_their_own_rules(void **state)
{
    (void)state;
    static const Case cases[] = {
        {SERVICE "{ports: [{port: 80, targetPort: 0}]}",
         SERVICE "{ports: [{port: 80, targetPort: 80, protocol: TCP, nodePort: 30000}], "
                 "clusterIP: 10.0.0.1, type: ClusterIP, sessionAffinity: None}",
         ""},
        {SERVICE "{ports: [{port: 80}]}", SERVICE "{ports: [{port: 80, targetPort: 81}]}",
         "extra spec.ports[80/TCP].targetPort"},
        {SERVICE "{clusterIP: None}", SERVICE "{clusterIP: 10.0.0.1}", "changed spec.clusterIP"},
        {POLICY "{podSelector: {}, ingress: [{ports: [{port: 1}]}, {}]}",
         POLICY "{ingress: [{}, {ports: [{port: 1, protocol: TCP}]}], policyTypes: [Ingress]}", ""},
        {POLICY "{ingress: [{}, {}]}", POLICY "{ingress: [{}, {ports: [{port: 1}]}]}",
         "changed spec.ingress"},
        {POLICY "{ingress: [{from: [{podSelector: {}}]}]}",
         POLICY "{ingress: [{from: [{podSelector: {}, namespaceSelector: {}}]}]}",
         "changed spec.ingress"},
        {POLICY "{egress: [{}]}", POLICY "{egress: [{}], policyTypes: [Ingress, Egress]}", ""},
        {"policy/v1 PodDisruptionBudget spec: {minAvailable: 0}",
         "policy/v1 PodDisruptionBudget spec: {maxUnavailable: 1}", "changed spec"},
        {"apps/v1 Deployment spec: {strategy: {type: Recreate}}",
         "apps/v1 Deployment spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}}",
         "changed spec.strategy"},
        {"v1 Secret stringData: {a: hello}", "v1 Secret data: {a: aGVsbG8=}, type: Opaque", ""},
        {"v1 ConfigMap data: {a: ''}", "v1 ConfigMap", "missing data.a"},
        {CUSTOM "{a: 1.0}, status: {b: 1}", CUSTOM "{a: 1}", ""},
        {CUSTOM "{a: false, b: {}, c: []}", CUSTOM "{}",
         "missing spec.a; missing spec.b; missing spec.c"},
        {CUSTOM "{a: {b: 1}}", CUSTOM "{a: [1], c: 0}", "changed spec.a; extra spec.c"},
    };
    check_cases(cases, COUNT_OF(cases), any_object);
}

static void a_wrong_type_names_its_field(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"env: x", "",
         "desired Deployment web: spec.template.spec.containers[c].env: expected a list"},
        {"env: [{value: x}]", "", "env[0]: the entry has no name"},
        {"image: 5", "", "image: expected a string, found an integer"},
        {"resources: {limits: {cpu: 1K}}", "", "limits.cpu: expected a quantity"},
        {"", "env: {}", "Deployment web: spec.template.spec.containers[c].env: expected a list"},
        {"env: [{name: A}]", "env: [A]", "env[0]: expected a map, found a string"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        specdrift_report *report;
        specdrift_error error;
        assert_int_equal(specdrift_compare(&report, deployment_with_container(cases[i].desired),
                                           deployment_with_container(cases[i].live), NULL, &error),
                         SPECDRIFT_INVALID);
        assert_null(report);
        assert_contains(error.message, cases[i].findings);
    }
}

#define CLAIM "v1 PersistentVolumeClaim spec: "
#define FAILURE_POLICY(condition)                                                                  \
    "batch/v1 CronJob spec: {jobTemplate: {spec: {podFailurePolicy: {rules: [{onPodConditions: "   \
    "[" condition "]}]}}}}"

static void what_the_server_rewrites_is_foreseen(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"v1 ConfigMap data: {a: null}", "v1 ConfigMap data: {a: ''}", ""},
        {"v1 Secret data: {a: \"aGVs\\nbG8=\\n\"}", "v1 Secret data: {a: aGVsbG8=}", ""},
        {"v1 Secret data: {}", "v1 Secret type: example.com/own", "extra type"},
        {CLAIM "{resources: {limits: {storage: 2048Mi}}}",
         CLAIM "{resources: {limits: {storage: 2Gi}}}", ""},
        {FAILURE_POLICY("{type: A}"), FAILURE_POLICY("{type: A, status: 'True'}"), ""},
        {"batch/v1 Job spec: {parallelism: 1}",
         "batch/v1 Job spec: {parallelism: 1, completions: 1}", "extra spec.completions"},
        {SERVICE "{}", SERVICE "{clusterIP: None}", "extra spec.clusterIP"},
        {POLICY "{}", POLICY "{egress: [{}], policyTypes: [Ingress, Egress]}",
         "extra spec.egress; extra spec.policyTypes"},
        {POLICY "{ingress: [{from: [{podSelector: {matchLabels: {a: ''}}}]}]}",
         POLICY "{ingress: [{from: [{podSelector: {}}]}]}", "changed spec.ingress"},
    };
    check_cases(cases, COUNT_OF(cases), any_object);
}

#define ALIAS(name) "{ip: 10.0.0.1, hostnames: [" name "]}"

static void a_pod_may_say_a_thing_twice_or_in_two_ways(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"serviceAccountName: '', serviceAccount: a", "serviceAccountName: a, serviceAccount: a",
         ""},
        {"imagePullSecrets: [{name: ''}]", "imagePullSecrets: [{}]", ""},
        {"hostAliases: [" ALIAS("a") "," ALIAS("b") "]",
         "hostAliases: [" ALIAS("a") "," ALIAS("b") "]", ""},
        {"hostAliases: [" ALIAS("a") "," ALIAS("b") "]", "hostAliases: [" ALIAS("b") "]",
         "changed hostAliases"},
        {"hostAliases: [" ALIAS("b") "]", "hostAliases: [" ALIAS("a") "," ALIAS("b") "]",
         "extra hostAliases[10.0.0.1]"},
    };
    check_cases(cases, COUNT_OF(cases), deployment_with_pod);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(containers_fill_in_their_defaults),
        TEST(the_pull_policy_follows_the_desired_image),
        TEST(quantities_compare_by_value),
        TEST(empty_values_go_unless_the_server_keeps_them),
        TEST(stating_one_alternative_rules_out_the_others),
        TEST(order_counts_only_where_it_changes_behaviour),
        TEST(other_kinds_have_their_own_rules),
        TEST(a_wrong_type_names_its_field),
        TEST(what_the_server_rewrites_is_foreseen),
        TEST(a_pod_may_say_a_thing_twice_or_in_two_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
