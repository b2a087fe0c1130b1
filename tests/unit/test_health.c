/* Tests the health rules of each kind. */
#include "base/json.h"
#include "support/allocations.h"
#include "support/testing.h"

enum { NOW = 1709251200 }; /* 2024-03-01T00:00:00Z, the end of a leap day. */

#define IS(type, status) "{'type':'" type "','status':'" status "'}"
#define BECAUSE(type, status, reason)                                                              \
    "{'type':'" type "','status':'" status "','reason':'" reason "'}"
#define CONDITIONS(list) "'conditions':[" list "]"

/* The fields of a status, the object's other fields, and the start of "Status: message". */
typedef struct {
    const char *status, *rest, *verdict;
} Case;

static void assert_verdict(json_t *object, const char *expected)
{
    json_t *health;
    char verdict[1024];
    assert_int_equal(specdrift_health(&health, object, NOW, NULL), SPECDRIFT_OK);
    snprintf(verdict, sizeof verdict, "%s: %s", text_at(health, "status"),
             text_at(health, "message"));
    if (!starts_with(verdict, expected))
        fail_msg("expected \"%s\", got \"%s\"", expected, verdict);
    json_decref(health);
    json_decref(object);
}

static void assert_cases(const char *api_version, const char *kind, const Case *cases, size_t count)
{
    for (const Case *each = cases; each < cases + count; each++)
        assert_verdict(quoted_json("{'apiVersion':'%s','kind':'%s','status':{%s}%s%s}", api_version,
                                   kind, each->status, *each->rest ? "," : "", each->rest),
                       each->verdict);
}

static void rules_for_every_kind_come_first(void **state)
{
    (void)state;
    static const Case cases[] = {
        {CONDITIONS(IS("Stalled", "True")), "'metadata':{'deletionTimestamp':'x'}", "Terminating"},
        {"", "'metadata':{'deletionTimestamp':''}", "Current"},
        {"'observedGeneration':1", "'metadata':{'generation':2}",
         "InProgress: its controller has seen generation 1, not 2"},
        {"'observedGeneration':-1,'conditions':[{'type':'Ready','status':'False','reason':'Lost'}]",
         "'metadata':{'generation':1}",
         "InProgress: its controller has seen generation -1, not 1; Ready is False (Lost)"},
        {"'observedGeneration':1,'conditions':[7,{'type':'Ready','status':'False','reason':7}]",
         "'metadata':{'generation':2}", "InProgress"},
        {"'observedGeneration':3", "'metadata':{'generation':2}", "InProgress"},
        {"'observedGeneration':2", "'metadata':{'generation':2}", "Current"},
        {"'observedGeneration':'x'", "", "Current"},
        {CONDITIONS(IS("Reconciling", "True") "," IS("Stalled", "True")), "", "InProgress"},
        {CONDITIONS(IS("Stalled", "True") "," IS("Reconciling", "True")), "", "Failed"},
        {CONDITIONS("null," IS("Stalled", "true")), "", "Current"},
    };
    assert_cases("v1", "ConfigMap", cases, COUNT_OF(cases));
}

static void malformed_objects_are_unknown_with_the_cause(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"", "'metadata':[]", "Unknown: metadata is a list"},
        {"", "'metadata':{'deletionTimestamp':null}", "Unknown: metadata.deletionTimestamp"},
        {"", "'metadata':{'generation':'1'}", "Unknown: metadata.generation"},
        {"'observedGeneration':null", "'metadata':{'generation':1}", "Unknown: status.observed"},
        {"'conditions':{}", "", "Unknown: status.conditions is a map"},
        {CONDITIONS("1"), "", "Unknown: status.conditions[0] is"},
        {CONDITIONS("{},{'status':true}"), "", "Unknown: status.conditions[1].status"},
    };
    assert_cases("v1", "ConfigMap", cases, COUNT_OF(cases));
    assert_verdict(quoted_json("{'status':'fine'}"), "Unknown: status is a string");
}

#define ROLLED_OUT "'replicas':1,'updatedReplicas':1,'availableReplicas':1,'readyReplicas':1,"
#define DEADLINE "'spec':{'progressDeadlineSeconds':600}"

static void deployments(void **state)
{
    (void)state;
    static const Case cases[] = {
        {CONDITIONS(BECAUSE("Progressing", "False", "ProgressDeadlineExceeded")), "", "Failed"},
        {"'replicas':'1'", "", "InProgress: 0 of 1 pods are created"},
        {"'replicas':1", "", "InProgress: 0 of 1 pods are updated"},
        {"'replicas':1,'updatedReplicas':1", "", "InProgress: 0 of 1 pods are available"},
        {ROLLED_OUT "'readyReplicas':0", "", "InProgress: 0 of 1 pods are ready"},
        {"'replicas':1", "'spec':{'replicas':0}", "InProgress: it has 1 pods and wants 0"},
        {ROLLED_OUT CONDITIONS(""), "", "InProgress: it is not marked Available"},
        {ROLLED_OUT CONDITIONS(IS("Available", "True")), "", "Current"},
        {ROLLED_OUT CONDITIONS(IS("Available", "True")), DEADLINE, "InProgress: its new"},
        {ROLLED_OUT CONDITIONS(
             IS("Available", "True") "," BECAUSE("Progressing", "True", "NewReplicaSetAvailable")),
         DEADLINE, "Current"},
    };
    assert_cases("apps/v1", "Deployment", cases, COUNT_OF(cases));
    assert_cases("extensions/v1beta1", "Deployment", cases, COUNT_OF(cases));
}

#define READY "'replicas':1,'readyReplicas':1"
#define PARTITION(at) "'spec':{'updateStrategy':{'rollingUpdate':{'partition':" at "}}}"

static void stateful_sets(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"", "'spec':{'updateStrategy':{'type':'OnDelete'}}", "Current"},
        {"'replicas':1", "", "InProgress: 0 of 1 pods are ready"},
        {READY, PARTITION("0"), "InProgress: 0 of 1 pods are updated"},
        {READY, PARTITION("1"), "Current"},
        {READY, PARTITION("-1"), "InProgress: 0 of 1 pods are at the current revision"},
        {READY ",'currentReplicas':1,'updateRevision':'b'", "", "InProgress: it is rolling out"},
        {READY ",'currentReplicas':1", "", "Current"},
    };
    assert_cases("apps/v1", "StatefulSet", cases, COUNT_OF(cases));
}

#define SEEN "'observedGeneration':1,'desiredNumberScheduled':"
#define FIRST "'metadata':{'generation':1}"

static void daemon_sets_and_replica_sets(void **state)
{
    (void)state;
    static const Case daemons[] = {
        {SEEN "0", "", "InProgress: its controller has not"},
        {SEEN "null", FIRST, "InProgress: its controller has not"},
        {SEEN "0", FIRST, "Current"},
        {SEEN "2,'currentNumberScheduled':1", FIRST, "InProgress: 1 of 2 pods are scheduled"},
        {SEEN "1,'currentNumberScheduled':1,'updatedNumberScheduled':1,'numberAvailable':1", FIRST,
         "InProgress: 0 of 1 pods are ready"},
    };
    static const Case replicas[] = {
        {CONDITIONS(IS("ReplicaFailure", "True")), "'spec':{'replicas':0}", "InProgress"},
        {ROLLED_OUT "'fullyLabeledReplicas':0", "", "InProgress: 0 of 1 pods are labelled"},
        {ROLLED_OUT "'fullyLabeledReplicas':1", "", "Current"},
        {"'replicas':2", "'spec':{'replicas':0}", "InProgress: it has 2"},
    };
    assert_cases("apps/v1", "DaemonSet", daemons, COUNT_OF(daemons));
    assert_cases("apps/v1", "ReplicaSet", replicas, COUNT_OF(replicas));
}

#define STUCK "'phase':'Pending'," CONDITIONS(BECAUSE("PodScheduled", "False", "Unschedulable"))
#define BORN(time) "'metadata':{'creationTimestamp':'" time "'}"
#define LOOPING "[{'name':'web','state':{'waiting':{'reason':'CrashLoopBackOff'}}}]"

static void pods(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"'phase':'Succeeded'", "", "Current"},
        {"'phase':'Failed'", "", "Current"},
        {"", "", "InProgress"},
        {"'phase':'Unknown'", "", "Unknown"},
        {"'phase':'Running'," CONDITIONS(IS("Ready", "True")), "", "Current"},
        {"'phase':'Running','containerStatuses':null", "", "Unknown"},
        {"'phase':'Running','containerStatuses':" LOOPING, "", "Failed: container web"},
        {"'phase':'Running','initContainerStatuses':" LOOPING, "", "InProgress"},
        {"'phase':'Pending'", "", "InProgress"},
        {STUCK, "", "Failed"},
        {STUCK, BORN("2024-02-29T23:59:45Z"), "Failed"},
        {STUCK, BORN("2024-02-29T23:59:46.5Z"), "InProgress"},
        {STUCK, BORN("2024-03-01T01:29:45+01:30"), "Failed"},
        {STUCK, BORN("2024-02-29T22:59:46-01:00"), "InProgress"},
        {STUCK, BORN("2024-03-01T00:00"), "Failed"},
    };
    assert_cases("v1", "Pod", cases, COUNT_OF(cases));
}

static void jobs_services_and_claims(void **state)
{
    (void)state;
    static const Case jobs[] = {
        {CONDITIONS(IS("Complete", "True") "," IS("Failed", "True")), "", "Current"},
        {CONDITIONS(IS("Failed", "True")), "", "Failed"},
        {CONDITIONS(IS("Suspended", "True")), "'spec':{'suspend':true}", "Current"},
        {CONDITIONS(IS("Suspended", "True")), "", "InProgress"},
        {"'startTime':'x'", "", "Current"},
    };
    static const Case services[] = {
        {"", "'spec':{'type':'LoadBalancer'}", "InProgress"},
        {"", "'spec':{'type':'LoadBalancer','clusterIP':'10.0.0.1'}", "Current"},
        {CONDITIONS(IS("Ready", "False")), "", "Current"},
    };
    static const Case claims[] = {{"'phase':'Bound'", "", "Current"},
                                  {"'phase':'Lost'", "", "InProgress"}};
    assert_cases("batch/v1", "Job", jobs, COUNT_OF(jobs));
    assert_cases("v1", "Service", services, COUNT_OF(services));
    assert_cases("v1", "PersistentVolumeClaim", claims, COUNT_OF(claims));
}

static void definitions(void **state)
{
    (void)state;
    static const Case cases[] = {
        {CONDITIONS(IS("NamesAccepted", "False")), "", "Failed"},
        {CONDITIONS(IS("Established", "False")), "", "Failed"},
        {CONDITIONS(BECAUSE("Established", "False", "Installing")), "", "InProgress"},
        {CONDITIONS(IS("Established", "True")), "", "Current"},
    };
    assert_cases("apiextensions.k8s.io/v1", "CustomResourceDefinition", cases, COUNT_OF(cases));
}

static void other_kinds_go_by_ready_unless_they_only_have_to_exist(void **state)
{
    (void)state;
    static const Case cases[] = {
        {"", "", "Current"},
        {CONDITIONS(IS("Ready", "Maybe") "," IS("Ready", "Unknown")), "", "InProgress"},
        {CONDITIONS(BECAUSE("Ready", "False", "Slow")), "", "InProgress: Ready is False (Slow)"},
        {CONDITIONS(IS("Ready", "True")), "", "Current"},
    };
    static const Case ignored = {CONDITIONS(IS("Ready", "False")), "", "Current"};
    assert_cases("serving.knative.dev/v1", "Service", cases, COUNT_OF(cases));
    assert_cases("v1", "Secret", &ignored, 1);
    assert_cases("batch/v1", "CronJob", &ignored, 1);
    assert_cases("policy/v1", "PodDisruptionBudget", &ignored, 1);
}

static void a_message_is_one_short_line(void **state)
{
    (void)state;
    json_t *health;
    json_t *object = quoted_json(
        "{'status':{'conditions':[{'type':'Ready','status':'False','message':'a\\nb%2000s'}]}}",
        "");
    assert_int_equal(specdrift_health(&health, object, NOW, NULL), SPECDRIFT_OK);
    assert_int_equal(json_string_length(dig(health, "message")), 400 + strlen("..."));
    json_decref(health);
    assert_verdict(object, "InProgress: Ready is False: a b");
}

static void an_array_has_the_verdict_of_its_worst(void **state)
{
    (void)state;
    static const char *const worse_and_worse[][2] = {
        {"'metadata':{'name':'a'}", "Current: Cache/a: "},
        {"'metadata':{'name':'b'},'status':{" CONDITIONS(IS("Ready", "False")) "}",
         "InProgress: Cache/b: Ready is False"},
        {"'metadata':{'name':'c'},'status':1", "Unknown: Cache/c: "},
        {"'metadata':{'name':'d','deletionTimestamp':'x'}", "Terminating: Cache/d: "},
        {"'metadata':{'name':'e'},'status':{" CONDITIONS(IS("Stalled", "True")) "}",
         "Failed: Cache/e: "},
    };
    json_t *objects = json_array();
    assert_verdict(json_incref(objects), "Current");
    for (size_t i = 0; i < COUNT_OF(worse_and_worse); i++) {
        json_array_insert_new(objects, i / 2,
                              quoted_json("{'kind':'Cache',%s}", worse_and_worse[i][0]));
        assert_verdict(json_incref(objects), worse_and_worse[i][1]);
    }
    json_decref(objects);
}

static void what_is_no_object_is_invalid(void **state)
{
    (void)state;
    json_t *health;
    specdrift_error error;
    assert_int_equal(specdrift_health(&health, NULL, NOW, NULL), SPECDRIFT_INVALID);
    assert_int_equal(specdrift_health(&health, json_true(), NOW, &error), SPECDRIFT_INVALID);
    assert_null(health);
    assert_string_equal(error.message, "object: expected a map, found a boolean");
}

static specdrift_status judge_health(const void *objects, specdrift_error *error)
{
    json_t *health;
    specdrift_status status = specdrift_health(&health, objects, NOW, error);
    json_decref(health);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    json_t *objects = quoted_json("[{},{'apiVersion':'v1','kind':'Pod','status':{" STUCK "}}]");
    fail_each_allocation(judge_health, objects, false);
    json_decref(objects);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_for_every_kind_come_first),
        cmocka_unit_test(malformed_objects_are_unknown_with_the_cause),
        cmocka_unit_test(deployments),
        cmocka_unit_test(stateful_sets),
        cmocka_unit_test(daemon_sets_and_replica_sets),
        cmocka_unit_test(pods),
        cmocka_unit_test(jobs_services_and_claims),
        cmocka_unit_test(definitions),
        cmocka_unit_test(other_kinds_go_by_ready_unless_they_only_have_to_exist),
        cmocka_unit_test(a_message_is_one_short_line),
        cmocka_unit_test(an_array_has_the_verdict_of_its_worst),
        cmocka_unit_test(what_is_no_object_is_invalid),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
