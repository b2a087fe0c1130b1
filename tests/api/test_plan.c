/* Tests the repair plan, through specdrift_compare_all(). */
#include "support/allocations.h"
#include "support/testing.h"

#define OWNER                                                                                      \
    "{apiVersion: example.com/v1, kind: Shelf, metadata: {name: s, namespace: ns, uid: u}}"
#define OBJECT(version, kind, name, rest)                                                          \
    "{apiVersion: " version ", kind: " kind ", metadata: {name: " name                             \
    ", ownerReferences: [{uid: u}]}, " rest "}"
#define WORKLOAD(name, app, pod)                                                                   \
    OBJECT("apps/v1", "Deployment", name,                                                          \
           "spec: {selector: {matchLabels: {app: " app "}}, "                                      \
           "template: {metadata: {labels: {app: " app "}}, spec: {" pod "}}}")
#define SERVING(port) "containers: [{name: c, ports: [{containerPort: " port "}]}]"
#define MOUNTING(source) SERVING("80") ", volumes: [{name: v, " source "}]"
#define SERVICE(app, port)                                                                         \
    OBJECT("v1", "Service", "svc", "spec: {selector: {app: " app "}, ports: [{port: " port "}]}")
#define INGRESS(port)                                                                              \
    OBJECT("networking.k8s.io/v1", "Ingress", "ing",                                               \
           "spec: {defaultBackend: {service: {name: svc, port: {number: " port "}}}}")
#define CONFIG(name, data) OBJECT("v1", "ConfigMap", name, "data: {" data "}")

static json_t *compare_all(const char *desired, const char *live, const specdrift_options *options)
{
    specdrift_report *report;
    specdrift_error error;
    /* These objects have no managedFields, so only this lets a patch remove what is extra. */
    specdrift_options strict = SPECDRIFT_OPTIONS_INIT;
    strict.strict = true;
    options = options ? options : &strict;
    if (specdrift_compare_all(&report, yaml(OWNER), yaml("[%s]", desired), yaml("[%s]", live),
                              options, &error))
        fail_msg("%s", error.message);
    return report_json(report);
}

static const json_t *object_at(const json_t *report, const json_t *index)
{
    return json_array_get(dig(report, "objects"), (size_t)json_integer_value(index));
}

/* The plan as "action name after name (why it is withheld); ...". */
static const char *plan_of(const json_t *report)
{
    Buffer text = {0};
    size_t i;
    size_t j;
    const json_t *step;
    const json_t *index;
    json_array_foreach (dig(report, "plan"), i, step) {
        const json_t *object = object_at(report, dig(step, "object"));
        buffer_printf(&text, "%s%s %s", i ? "; " : "", text_at(object, "action"),
                      text_at(object, "name"));
        json_array_foreach (dig(step, "waitsFor"), j, index)
            buffer_printf(&text, " after %s", text_at(object_at(report, index), "name"));
        if (dig(step, "withheld"))
            buffer_printf(&text, " (%s)", text_at(step, "withheld"));
    }
    return text.length ? kept_text(text.bytes) : "";
}

#define assert_plan(desired, live, plan)                                                           \
    assert_string_equal(plan_of(compare_all(desired, live, NULL)), plan)

#define MOVED_DESIRED                                                                              \
    INGRESS("90")                                                                                  \
    "," SERVICE("a", "90") "," CONFIG("new", "") "," WORKLOAD(                                     \
        "web", "a", SERVING("90") ", volumes: [{name: v, configMap: {name: new}}]")
#define MOVED_LIVE                                                                                 \
    CONFIG("old", "")                                                                              \
    "," INGRESS("80") "," SERVICE("a", "80") "," WORKLOAD("web", "a",                              \
                                                          MOUNTING("configMap: {name: old}"))

static void each_step_follows_what_it_needs(void **state)
{
    (void)state;
    assert_plan(MOVED_DESIRED, MOVED_LIVE,
                "create new; patch web after new; patch svc after web; patch ing after svc; "
                "delete old after web");
    assert_null(dig(compare_all(MOVED_LIVE, MOVED_LIVE, NULL), "plan"));
}

static void a_service_does_not_wait_for_other_pods(void **state)
{
    (void)state;
    assert_plan(SERVICE("a", "90") "," WORKLOAD("db", "b", SERVING("90")),
                SERVICE("a", "80") "," WORKLOAD("db", "b", SERVING("80")), "patch db; patch svc");
}

static void a_workload_is_replaced_before_it_goes(void **state)
{
    (void)state;
    assert_plan(SERVICE("b", "80") "," WORKLOAD("new", "b", SERVING("80")),
                SERVICE("a", "80") "," WORKLOAD("old", "a", SERVING("80")),
                "create new; patch svc after new; delete old after svc");
}

static void a_service_keeps_the_pods_that_cannot_be_relabelled(void **state)
{
    (void)state;
    assert_plan(SERVICE("b", "80") "," WORKLOAD("web", "b", SERVING("80")),
                SERVICE("a", "80") "," WORKLOAD("web", "a", SERVING("80")),
                "recreate web; manual svc (no patch can repair this)");
}

static void a_workload_waits_for_a_key(void **state)
{
    (void)state;
    const char *live = CONFIG("map", "a: x") "," WORKLOAD("web", "a", SERVING("80"));
#define READING(key)                                                                               \
    WORKLOAD("web", "a", MOUNTING("configMap: {name: map, items: [{key: " key "}]}"))
    assert_plan(READING("b") "," CONFIG("map", "a: x, b: x"), live,
                "patch map; patch web after map");
    assert_plan(READING("a") "," CONFIG("map", "a: x, b: x"), live, "patch map; patch web");
}

static void a_key_stays_while_pods_need_it(void **state)
{
    (void)state;
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    options.strict = true;
    const char *live = CONFIG("map", "a: x, b: x") "," READING("a");
    assert_string_equal(
        plan_of(compare_all(READING("a") "," CONFIG("map", "b: x"), live, &options)),
        "patch map (it removes a key that the Deployment web would still use)");
    assert_string_equal(
        plan_of(compare_all(READING("b") "," CONFIG("map", "b: x"), live, &options)),
        "patch map; patch web");
    assert_string_equal(
        plan_of(compare_all(READING("c") "," CONFIG("map", "b: x"), live, &options)),
        "patch map (it removes a key that the Deployment web would still use); "
        "patch web (it would point pods at the ConfigMap map, which has no key c)");
}

static void nothing_turns_to_what_will_not_come(void **state)
{
    (void)state;
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    options.strict = true;
    options.rules = yaml("{specdrift: 1, waivers: [{kind: ConfigMap, reason: r}, "
                         "{kind: Service, path: spec.ports, reason: r}]}");
    assert_string_equal(plan_of(compare_all(MOVED_DESIRED, MOVED_LIVE, &options)),
                        "patch web (it relies on the ConfigMap new, which no step repairs); "
                        "patch ing (it relies on the Service svc, which no step repairs)");
}

static void what_is_in_use_is_not_deleted(void **state)
{
    (void)state;
#define USER WORKLOAD("web", "a", MOUNTING("configMap: {name: old}"))
    assert_plan(USER, USER "," CONFIG("old", ""),
                "delete old (the Deployment web would still use it)");
    assert_plan("", CONFIG("old", "") "," USER, "delete web; delete old after web");
}

static void only_what_is_the_owners_alone_is_deleted(void **state)
{
    (void)state;
    assert_plan("",
                "{apiVersion: v1, kind: Secret, metadata: {name: stranger}}, {apiVersion: v1, "
                "kind: Secret, metadata: {name: shared, ownerReferences: [{uid: u}, {uid: v}]}}",
                "");
}

static void a_claim_is_deleted_only_if_data_may_be_lost(void **state)
{
    (void)state;
    const char *claim = OBJECT("v1", "PersistentVolumeClaim", "data", "");
    assert_contains(plan_of(compare_all("", claim, NULL)), "delete data (it could lose data");
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    options.allow_data_loss = true;
    assert_json(dig(compare_all("", claim, &options), "plan"),
                yaml("[{object: 0, waitsFor: [], losesData: true}]"));
}

static void an_unreadable_object_is_not_created(void **state)
{
    (void)state;
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    options.unreadable_kinds = yaml("[ConfigMap]");
    assert_string_equal(text_at(compare_all(CONFIG("a", ""), "", &options), "verdict"),
                        "unchecked");
}

static void replicas_are_not_taken_from_an_autoscaler(void **state)
{
    (void)state;
#define SCALED(count) OBJECT("apps/v1", "Deployment", "web", "spec: {replicas: " count "}")
#define AUTOSCALER(target)                                                                         \
    "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: hpa}, "          \
    "spec: {scaleTargetRef: {kind: Deployment, name: " target "}}}"
    assert_plan(SCALED("2"), SCALED("5") "," AUTOSCALER("web"),
                "manual web (no patch can repair this)");
    assert_plan(SCALED("2"), SCALED("5") "," AUTOSCALER("other"), "patch web");
    assert_plan(SCALED("2"), SCALED("0") "," AUTOSCALER("web"), "patch web");
}

static void bad_input_is_an_error(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"{}", "[]", "desired: expected a list"},
        {"[{kind: Secret}]", "[]", "desired[0] has no apiVersion"},
        {"[]", "[{apiVersion: v1}]", "a live object has no kind"},
        {"[" CONFIG("a", "") "," CONFIG("a", "") "]", "[]", "the ConfigMap a is desired twice"},
        {"[" OBJECT("a/v1", "A", "a", "") "]", "[" OBJECT("a/v2", "A", "a", "") "]",
         "read as a/v2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        specdrift_report *report;
        specdrift_error error;
        assert_int_equal(specdrift_compare_all(&report, yaml(OWNER), yaml("%s", cases[i][0]),
                                               yaml("%s", cases[i][1]), NULL, &error),
                         SPECDRIFT_INVALID);
        assert_contains(error.message, cases[i][2]);
    }
}

static specdrift_status plan_the_move(const void *context, specdrift_error *error)
{
    specdrift_report *report;
    specdrift_status status = specdrift_compare_all(
        &report, dig(context, "owner"), dig(context, "desired"), dig(context, "live"), NULL, error);
    specdrift_report_free(report);
    return status;
}

static json_t *request_for_the_move(void)
{
    return yaml("{call: compareAll, options: {strict: true}, owner: %s, desired: [%s], live: [%s]}",
                OWNER, MOVED_DESIRED, MOVED_LIVE);
}

static void a_failed_allocation_is_an_error(void **state)
{
    (void)state;
    fail_each_allocation(plan_the_move, request_for_the_move(), false);
}

static void the_text_call_gives_the_same_plan(void **state)
{
    (void)state;
    const char *request = kept_text(json_dumps(request_for_the_move(), 0));
    char *text;
    assert_int_equal(specdrift_call(&text, NULL, request, strlen(request), NULL), SPECDRIFT_OK);
    const json_t *answer = kept(json_loads(text, 0, NULL));
    specdrift_text_free(text);
    const char *plan = plan_of(compare_all(MOVED_DESIRED, MOVED_LIVE, NULL));
    assert_string_equal(plan_of(dig(answer, "report")), plan);
    assert_string_equal(plan_of(dig(answer, "masked")), plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_step_follows_what_it_needs),
        TEST(a_service_does_not_wait_for_other_pods),
        TEST(a_workload_is_replaced_before_it_goes),
        TEST(a_service_keeps_the_pods_that_cannot_be_relabelled),
        TEST(a_workload_waits_for_a_key),
        TEST(a_key_stays_while_pods_need_it),
        TEST(nothing_turns_to_what_will_not_come),
        TEST(what_is_in_use_is_not_deleted),
        TEST(only_what_is_the_owners_alone_is_deleted),
        TEST(a_claim_is_deleted_only_if_data_may_be_lost),
        TEST(an_unreadable_object_is_not_created),
        TEST(replicas_are_not_taken_from_an_autoscaler),
        TEST(bad_input_is_an_error),
        TEST(a_failed_allocation_is_an_error),
        TEST(the_text_call_gives_the_same_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
