/* Tests how recordings are made from two runs, and how live objects are checked against them. */
#include "support/allocations.h"
#include "support/testing.h"

#define OWNED "ownerReferences: [{apiVersion: example.com/v1, kind: Shelf, name: books}]"
#define VARIES "((unchecked: it differs from run to run))"
#define GIVEN "hadEnvironment: true"

static json_t *shelf(const char *rest)
{
    return yaml("{apiVersion: example.com/v1, kind: Shelf, "
                "metadata: {name: books, namespace: library}, %s}",
                rest);
}

static json_t *owned(const char *api_version, const char *kind, const char *name, const char *rest)
{
    json_t *object =
        yaml("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: library, " OWNED "}, %s}",
             api_version, kind, name, rest);
    return with_manager(object, "operator", kept(json_deep_copy(object)));
}

static json_t *settings(const char *text)
{
    return owned("v1", "ConfigMap", "books", kept_text(xprintf("data: {ini: \"%s\"}", text)));
}

static json_t *server(const char *annotations, const char *container)
{
    return owned("apps/v1", "Deployment", "books",
                 kept_text(xprintf("spec: {template: {metadata: {annotations: {%s}}, "
                                   "spec: {containers: [{name: server, %s}]}}}",
                                   annotations, container)));
}

static json_t *list_of(json_t *first, json_t *second)
{
    return kept(json_pack("[O*O*]", first, second));
}

/* `facts` has further keys of the trials. The sandbox's resource gets `status`. */
static json_t *trials_of(json_t *first, json_t *second, const char *facts, const char *status)
{
    json_t *trials = yaml("{%s}", facts);
    json_t *fresh = shelf(kept_text(xprintf("spec: {title: tales}, status: {%s}", status)));
    json_object_set_new(trials, "runs",
                        json_pack("[{sOsO}{sOsO}]", "resource", fresh, "objects", first, "resource",
                                  fresh, "objects", second));
    return trials;
}

static json_t *made(const json_t *resource, const json_t *trials, bool masked)
{
    json_t *recording;
    specdrift_error error;
    if (specdrift_recording_make(&recording, resource, trials, masked, &error))
        fail_msg("%s", error.message);
    return kept(recording);
}

static json_t *recorded(json_t *first, json_t *second, const char *facts)
{
    return made(shelf("spec: {title: tales}"),
                trials_of(list_of(first, NULL), list_of(second, NULL), facts, ""), true);
}

static json_t *checked(const json_t *recording, const char *resource, const json_t *objects)
{
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    specdrift_report *report;
    specdrift_error error;
    options.complete = true;
    if (specdrift_recording_check(&report, recording, shelf(resource), objects, &options, &error))
        fail_msg("%s", error.message);
    return report_json(report);
}

static const char *judged(const json_t *recording, json_t *first, json_t *second)
{
    return summary_of(checked(recording, "spec: {title: tales}", list_of(first, second)));
}

static json_t *first_object(const json_t *recording)
{
    return json_array_get(dig(recording, "objects"), 0);
}

static void only_the_words_that_differ_between_the_runs_are_unchecked(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"id = abc1\\nsize = 2", "id = abc2\\nsize = 2", "id = " VARIES "\nsize = 2"},
        {"id=YQ== up", "id=Yg== up", "id=" VARIES " up"},
        {"at 10:15:01 sharp", "at 10:15:02 sharp", "at " VARIES " sharp"},
        {"a\\nb", "a", VARIES},
        {"a\\nb", "b\\na", "a\nb"},
        {"on 2025-03-01", "on 2025-03-01", "on ((unchecked: it records history))"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            text_at(first_object(recorded(settings(cases[i][0]), settings(cases[i][1]), GIVEN)),
                    "data.ini"),
            cases[i][2]);
    json_t *recording = recorded(settings(cases[0][0]), settings(cases[0][1]), GIVEN);
    assert_string_equal(judged(recording, settings("id = xyz\\nsize = 2"), NULL),
                        "unchecked data.ini");
    assert_string_equal(judged(recording, settings("id = xyz\\nsize = 3"), NULL),
                        "changed data.ini");
}

static void a_shuffled_list_is_stored_in_a_stable_order(void **state)
{
    (void)state;
    json_t *one = server("", "env: [{name: B}, {name: A}, {name: C}]");
    json_t *other = server("", "env: [{name: C}, {name: B}, {name: A}]");
    assert_json(recorded(one, other, GIVEN), recorded(other, one, GIVEN));
}

static void a_variable_that_only_one_run_has_is_no_leftover(void **state)
{
    (void)state;
    json_t *recording =
        recorded(server("", "env: [{name: A}]"), server("", "env: [{name: A}, {name: B}]"), GIVEN);
    assert_string_equal(judged(recording, server("", "env: [{name: A}, {name: B}]"), NULL),
                        "unchecked containers[server].env");
}

static void hashes_and_restart_times_are_no_drift(void **state)
{
    (void)state;
    json_t *fresh = server("configHash: aaa, state: 0123456789ab", "image: a");
    json_t *live =
        server("configHash: bbb, state: ba9876543210, at: '2025-03-01T10:00', old: x", "image: a");
    assert_string_equal(judged(recorded(fresh, fresh, GIVEN), live, NULL),
                        "extra spec.template.metadata.annotations.old; "
                        "unchecked spec.template.metadata.annotations.configHash; "
                        "unchecked spec.template.metadata.annotations.state; "
                        "unchecked spec.template.metadata.annotations.at");
}

static void a_value_counts_if_the_resource_or_a_given_environment_decides_it(void **state)
{
    (void)state;
    json_t *live = server("", "image: 'old:1'");
    json_t *by_default = server("", "image: 'new:1'"), *asked = server("", "image: 'tales:1'");
    const char *image = "containers[server].image";
    const char *drift = kept_text(xprintf("changed %s", image));
    assert_string_equal(judged(recorded(by_default, by_default, ""), live, NULL),
                        kept_text(xprintf("unchecked %s", image)));
    assert_string_equal(judged(recorded(by_default, by_default, GIVEN), live, NULL), drift);
    assert_string_equal(judged(recorded(asked, asked, ""), live, NULL), drift);
}

static void a_number_may_come_from_the_environment_too(void **state)
{
    (void)state;
    json_t *live = server("", "readinessProbe: {tcpSocket: {port: 80}, timeoutSeconds: 9}");
    json_t *fresh = server("", "readinessProbe: {tcpSocket: {port: 80}, timeoutSeconds: 5}");
    const char *drift = "changed containers[server].readinessProbe.timeoutSeconds";
    assert_string_equal(judged(recorded(fresh, fresh, ""), live, NULL),
                        "unchecked containers[server].readinessProbe.timeoutSeconds");
    assert_string_equal(judged(recorded(fresh, fresh, GIVEN), live, NULL), drift);
    assert_string_equal(judged(recorded(fresh, fresh, "environment: {WAIT: '5'}"), live, NULL),
                        drift);
}

static void a_value_from_a_status_that_the_sandbox_lacked_is_unchecked(void **state)
{
    (void)state;
    const char *resource = "spec: {title: tales}, status: {url: 'http://books'}";
    json_t *recording = recorded(settings("url ="), settings("url ="), GIVEN);
    assert_string_equal(
        summary_of(checked(recording, resource, list_of(settings("url = http://books"), NULL))),
        "unchecked data.ini");
    assert_string_equal(
        summary_of(checked(recording, resource, list_of(settings("url = http://older"), NULL))),
        "changed data.ini");
}

static const char *action_on(json_t *leftover, const char *facts, const char *ready)
{
    json_t *fresh = list_of(settings("a"), NULL);
    const char *status = kept_text(xprintf("conditions: [{type: Ready, status: '%s'}]", ready));
    json_t *recording =
        made(shelf("spec: {title: tales}"), trials_of(fresh, fresh, facts, status), true);
    json_t *report = checked(recording, "spec: {title: tales}", list_of(settings("a"), leftover));
    return text_at(json_array_get(dig(report, "objects"), 1), "action");
}

static void an_object_is_left_over_only_if_the_fresh_run_would_have_made_it_by_now(void **state)
{
    (void)state;
    json_t *map = owned("v1", "ConfigMap", "old", "data: {}");
    json_t *service = owned("v1", "Service", "old", "spec: {}");
    assert_string_equal(action_on(service, "readPods: true", "True"), "delete");
    assert_string_equal(action_on(map, "", "False"), "none");
    assert_string_equal(action_on(service, "", "False"), "none");
    assert_string_equal(action_on(map, "readPods: true", "False"), "none");
    assert_string_equal(
        action_on(owned("v1", "PersistentVolumeClaim", "a", "spec: {}"), "", "True"), "none");
    assert_string_equal(action_on(owned("batch/v1", "Job", "old", "spec: {}"), "", "True"), "");
    json_object_del(dig(map, "metadata"), "managedFields");
    assert_string_equal(action_on(with_manager(map, "kubectl", yaml("{data: {}}")), "", "True"),
                        "none");
}

static void objects_with_random_names_are_unchecked(void **state)
{
    (void)state;
    json_t *first = list_of(settings("a"), owned("v1", "Service", "x1", "spec: {}"));
    json_t *second = list_of(settings("a"), owned("v1", "Service", "x2", "spec: {}"));
    json_t *recording = made(shelf("spec: {title: tales}"), trials_of(first, second, "", ""), true);
    assert_string_equal(judged(recording, settings("a"), owned("v1", "Service", "x3", "spec: {}")),
                        "unchecked; unchecked");
}

static void a_masked_recording_holds_no_secret(void **state)
{
    (void)state;
    json_t *resource = shelf("spec: {database: {password: hunter2-x}, loginSecret: login}");
    json_t *objects = list_of(
        server("", "args: [hunter2-x, login], env: [{name: API_TOKEN, value: t0k3n-abcdef}]"),
        owned("v1", "Secret", "books", "data: {key: c2Vzc2lvbg==}"));
    json_t *trials = trials_of(objects, objects, "", "");
    const char *masked = kept_text(json_dumps(made(resource, trials, true), 0));
    assert_null(strstr(masked, "hunter2"));
    assert_null(strstr(masked, "t0k3n"));
    assert_contains(masked, "\"login\"");
    const char *whole = kept_text(json_dumps(made(resource, trials, false), 0));
    assert_contains(whole, "hunter2-x");
    assert_null(strstr(whole, "c2Vzc2lvbg"));
}

static void a_secret_from_the_resource_is_compared_though_it_is_not_stored(void **state)
{
    (void)state;
    const char *spec = "spec: {password: hunter2-x}";
    json_t *fresh = list_of(settings("login hunter2-x\\nsize 2"), NULL);
    json_t *recording = made(shelf(spec), trials_of(fresh, fresh, GIVEN, ""), true);
    assert_string_equal(text_at(first_object(recording), "data.ini"),
                        "login ((unchecked: it is secret, and copied from spec.password))\nsize 2");
    assert_string_equal(summary_of(checked(recording, spec, fresh)), "");
    json_t *stale = list_of(settings("login older\\nsize 2"), NULL), *masked;
    specdrift_report *report;
    assert_int_equal(specdrift_recording_check(&report, recording, shelf(spec), stale, NULL, NULL),
                     0);
    assert_int_equal(specdrift_report_masked(&masked, report, NULL), 0);
    assert_null(strstr(kept_text(json_dumps(kept(masked), 0)), "hunter2"));
    assert_string_equal(summary_of(report_json(report)), "changed data.ini");
}

/* The objects repeat the password, and hold a digest that is made from it. */
static json_t *objects_for(const char *password)
{
    return list_of(server("", kept_text(xprintf("env: [{name: DB_PASSWORD, value: %s}, "
                                                "{name: LOGIN, value: md5-%032zx}]",
                                                password, strlen(password)))),
                   NULL);
}

static const char *spec_from(const char *pattern, const char *password)
{
    int start = (int)strcspn(pattern, "%");
    return kept_text(xprintf("spec: {%.*s%s%s}", start, pattern, password, pattern + start + 1));
}

static json_t *recorded_with(const char *pattern, const char *password)
{
    json_t *objects = objects_for(password);
    return made(shelf(spec_from(pattern, password)), trials_of(objects, objects, GIVEN, ""), true);
}

static void a_recording_is_the_same_whatever_the_password(void **state)
{
    (void)state;
    static const char *const patterns[] = {
        "password: %",
        "password: {value: %}",
        "plain: %",
        "env: [{name: API_TOKEN, value: %}]",
        "args: [--password, %]",
        "url: 'postgres://app:%@db/shelf'",
        "ini: \"size = 2\\npassword = %\"",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        json_t *recording = recorded_with(patterns[i], "hunter2-x");
        assert_json(recorded_with(patterns[i], "tr0ub4dor-3"), recording);
        json_t *report =
            checked(recording, spec_from(patterns[i], "tr0ub4dor-3"), objects_for("tr0ub4dor-3"));
        assert_string_equal(text_at(report, "verdict"), "in-sync");
    }
}

static void a_change_beside_a_password_still_voids_a_recording(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"url: 'postgres://app:%@db/shelf'", "url: 'postgres://app:%@other/shelf'"},
        {"ini: \"size = 2\\npassword = %\"", "ini: \"size = 3\\npassword = %\""},
        {"password: %", "size: 1, password: %"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        json_t *report = checked(recorded_with(pairs[i][0], "hunter2-x"),
                                 spec_from(pairs[i][1], "hunter2-x"), objects_for("hunter2-x"));
        assert_string_equal(text_at(report, "verdict"), "unchecked");
    }
}

static void the_generation_tells_that_a_password_may_have_changed(void **state)
{
    (void)state;
    json_t *resource = shelf("spec: {password: hunter2-x}"), *objects = objects_for("hunter2-x");
    json_object_update(dig(resource, "metadata"), yaml("{uid: a, generation: 1}"));
    json_t *recording = made(resource, trials_of(objects, objects, GIVEN, ""), true);
    for (int generation = 1; generation <= 2; generation++) {
        specdrift_report *report;
        json_object_update(dig(resource, "metadata"), yaml("{generation: %d}", generation));
        assert_int_equal(
            specdrift_recording_check(&report, recording, resource, objects, NULL, NULL), 0);
        assert_string_equal(text_at(report_json(report), "verdict"),
                            generation == 1 ? "in-sync" : "unchecked");
    }
}

static void a_recording_is_void_once_the_spec_or_an_input_changes(void **state)
{
    (void)state;
    const char *old = kept_text(xprintf("inputs: [%s]", "{apiVersion: v1, kind: ConfigMap, "
                                                        "metadata: {name: tales}, data: {a: b}}"));
    json_t *recording = recorded(settings("a"), settings("a"), old);
    const char *same = "spec: {title: tales}";
    json_t *live = list_of(settings("a"), json_array_get(dig(yaml("{%s}", old), "inputs"), 0));
    assert_string_equal(text_at(checked(recording, same, live), "verdict"), "in-sync");
    assert_string_equal(text_at(checked(recording, "spec: {title: other}", live), "verdict"),
                        "unchecked");
    json_object_set(json_array_get(live, 1), "data", yaml("{a: c}"));
    assert_contains(text_at(checked(recording, same, live), "reason"), "the ConfigMap tales");
}

static void a_secret_that_the_sandbox_lacked_makes_its_users_unchecked(void **state)
{
    (void)state;
    json_t *fresh = server("", "image: a");
    json_t *live = server("", "image: a, envFrom: [{secretRef: {name: tls}}]");
    json_t *report = checked(recorded(fresh, fresh, "lacked: [tls]"), "spec: {title: tales}",
                             list_of(live, NULL));
    assert_string_equal(text_at(report, "verdict"), "unchecked");
}

static specdrift_status make_and_check(const void *arguments, specdrift_error *error)
{
    json_t *recording;
    specdrift_report *report = NULL;
    const json_t *resource = dig(arguments, "resource");
    specdrift_status status =
        specdrift_recording_make(&recording, resource, dig(arguments, "trials"), true, error);
    if (status == SPECDRIFT_OK)
        status = specdrift_recording_check(&report, recording, resource, dig(arguments, "live"),
                                           NULL, error);
    specdrift_report_free(report);
    json_decref(recording);
    return status;
}

static void failed_allocations_are_survived(void **state)
{
    (void)state;
    json_t *trials = trials_of(list_of(settings("id = 1 up"), NULL),
                               list_of(settings("id = 2 up"), NULL), GIVEN, "");
    fail_each_allocation(make_and_check,
                         kept(json_pack("{sOsOsO}", "resource", shelf("spec: {title: tales}"),
                                        "trials", trials, "live", list_of(settings("down"), NULL))),
                         true);
}

static void failed_allocations_are_survived_with_real_secrets(void **state)
{
    (void)state;
    json_t *objects = list_of(settings("up"), NULL);
    json_t *trials = trials_of(objects, objects,
                               "unread: [some Site], withoutScrambling: [], "
                               "secrets: [{apiVersion: v1, kind: Secret, data: {a: Yg==}}]",
                               "");
    fail_each_allocation(make_and_check,
                         kept(json_pack("{sOsOsO}", "resource", shelf("spec: {title: tales}"),
                                        "trials", trials, "live", objects)),
                         true);
}

static json_t *recorded_for(const json_t *resource, json_t *object, const char *facts)
{
    return made(resource, trials_of(list_of(object, NULL), list_of(object, NULL), facts, ""), true);
}

static void a_client_secret_and_the_operators_token_are_not_stored(void **state)
{
    (void)state;
    json_t *recording =
        recorded_for(shelf("spec: {clientSecret: Hunter2-Client-9x, loginSecret: shelf-login}"),
                     server("", "args: ['me:Hunter2-Client-9x', Hunter2-Token-9x, shelf-login]"),
                     "environment: {API_TOKEN: Hunter2-Token-9x}");
    const char *text = kept_text(json_dumps(recording, 0));
    assert_null(strstr(text, "Hunter2"));
    assert_non_null(strstr(text, "shelf-login"));
}

static void an_image_is_asked_for_only_by_its_whole_name_or_tag(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"spec: {host: example.com}", "unchecked"},
        {"spec: {version: '0.9'}", "changed"},
        {"spec: {repository: example.com/shelf}", "changed"},
        {"spec: {image: 'example.com/shelf:0.9'}", "changed"},
    };
    json_t *live = list_of(server("", "image: 'mirror.example/shelf:7'"), NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *recording =
            recorded_for(shelf(cases[i][0]), server("", "image: 'example.com/shelf:0.9'"), "");
        assert_true(starts_with(summary_of(checked(recording, cases[i][0], live)), cases[i][1]));
    }
}

static void what_came_from_a_label_that_has_changed_is_unchecked(void **state)
{
    (void)state;
    json_t *labelled = shelf("spec: {title: tales}");
    json_object_set(dig(labelled, "metadata"), "labels", yaml("{team: blue}"));
    json_t *recording = recorded_for(labelled, server("owner: blue", "image: a"), GIVEN);
    assert_string_equal(judged(recording, server("", "image: a"), NULL),
                        "unchecked spec.template.metadata.annotations.owner");
    assert_string_equal(judged(recording, server("owner: blue", "image: b"), NULL),
                        "changed containers[server].image");
}

static json_t *judge_both_ways(json_t *fresh, json_t *live, const char *spec, bool *is_drift)
{
    json_t *recording = recorded_for(shelf(spec), fresh, GIVEN), *verdict;
    *is_drift = json_is_true(dig(checked(recording, spec, list_of(live, NULL)), "needsUpdating"));
    const char *form = "{sOs[O]}";
    assert_int_equal(specdrift_probe_judge(
                         &verdict, kept(json_pack(form, "resource", shelf(spec), "objects", fresh)),
                         kept(json_pack(form, "resource", shelf(spec), "objects", live)), NULL,
                         true, NULL, NULL),
                     SPECDRIFT_OK);
    return kept(verdict);
}

/* An audit and a probe must give the same answer, and the probe must list what it dismisses. */
static void assert_drift(json_t *fresh, json_t *live, const char *spec, bool is_expected)
{
    bool is_drift;
    json_t *verdict = judge_both_ways(fresh, live, spec, &is_drift);
    if (is_drift != is_expected || json_array_size(dig(verdict, "objects")) != is_expected)
        fail_msg("the audit says %d, and the probe %s, of %s", is_drift,
                 kept_text(json_dumps(verdict, 0)), kept_text(json_dumps(live, 0)));
    assert_true(is_drift || json_array_size(dig(verdict, "undecided")) ||
                json_array_size(dig(verdict, "unchecked")));
}

static void history_is_told_by_whole_words_and_never_comes_from_the_resource(void **state)
{
    (void)state;
    static const struct {
        const char *name, *fresh, *live, *spec;
        bool is_drift;
    } cases[] = {
        {"vault.hashicorp.com/role", "reader", "writer", "{}", true},
        {"hash.example.com/role", "reader", "writer", "{}", true},
        {"regeneration", "daily", "never", "{}", true},
        {"config-digest", "aaa", "bbb", "{}", false},
        {"checksum/config", "aaa", "bbb", "{}", false},
        {"example.com/TLSHash", "aaa", "bbb", "{}", false},
        {"example.com/restartedAt", "aaa", "bbb", "{}", false},
        {"example.com/last-applied", "aaa", "bbb", "{}", false},
        {"generation", "1", "3", "{replicas: 1, shards: 3}", false},
        {"revision", "2", "1", "{revision: 2}", true},
        {"config-digest", "sha256:new", "sha256:old", "{pin: 'sha256:new'}", true},
        {"config-hash", "b", "a", "{annotations: {config-hash: b}}", true},
        {"expires", "2031-01-01", "2030-01-01", "{until: '2031-01-01'}", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_drift(
            server(kept_text(xprintf("%s: '%s'", cases[i].name, cases[i].fresh)), "image: a"),
            server(kept_text(xprintf("%s: '%s'", cases[i].name, cases[i].live)), "image: a"),
            kept_text(xprintf("spec: %s", cases[i].spec)), cases[i].is_drift);
    assert_drift(server("", "env: [{name: UNTIL, value: '2031-01-01'}]"),
                 server("", "env: [{name: UNTIL, value: '2030-01-01'}]"),
                 "spec: {until: '2031-01-01'}", true);
}

static void only_whole_lines_and_items_may_change_places(void **state)
{
    (void)state;
    static const struct {
        const char *fresh, *live;
        bool is_drift;
    } texts[] =
        {
            {"--primary a --replica b", "--primary b --replica a", true},
            {"--primary a --replica b", "--replica b  --primary a", false},
            {"primary = a\\nreplica = b", "primary = b\\nreplica = a", true},
            {"primary = a\\nreplica = b", "replica = b\\nprimary = a\\n", false},
            {"p = a,x\\nr = b,y", "p = a,y\\nr = b,x", true},
            {"{p: {h: a}, r: {h: b}}", "{p: {h: b}, r: {h: a}}", true},
            {"{p: {h: a}, r: {h: b}}", "{r: {h: b}, p: {h: a}}", false},
            {"cp a b", "cp b a", true},
            {"[a, [b", "[[b, a", true},
        },
      lists[] = {
          {"--primary, a, --replica, b", "--primary, b, --replica, a", true},
          {"--primary, a, --replica, b", "--replica, b, --primary, a", false},
          {"--a=1, --b=2", "--b=2, --a=1", false},
          {"cp, a, b", "cp, b, a", true},
          {"--a, b", "--a b", true},
      };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_drift(settings(texts[i].fresh), settings(texts[i].live), "spec: {}",
                     texts[i].is_drift);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        assert_drift(server("", kept_text(xprintf("args: [%s]", lists[i].fresh))),
                     server("", kept_text(xprintf("args: [%s]", lists[i].live))), "spec: {}",
                     lists[i].is_drift);
}

static void a_random_word_hides_no_stale_line_after_it(void **state)
{
    (void)state;
    json_t *first = settings("size = 2\\nid = a"), *second = settings("size = 2\\nid = b");
    json_t *stale = settings("size = 2\\nid = c\\ntheme = dark");
    assert_string_equal(judged(recorded(first, second, GIVEN), stale, NULL), "changed data.ini");
    assert_string_equal(judged(recorded(first, second, GIVEN), settings("id = c\\nsize = 2"), NULL),
                        "unchecked data.ini");
    const char *placeholders = "inputs: [{apiVersion: v1, kind: Secret, metadata: {name: tls}}]";
    assert_string_equal(judged(recorded(first, second, placeholders), stale, NULL),
                        "unchecked data.ini");
}

static void a_given_variable_decides_only_the_values_that_repeat_it(void **state)
{
    (void)state;
    json_t *fresh = server("", "image: 'example.com/shelf:2'");
    json_t *live = server("", "image: 'mirror.example/shelf:2'");
    assert_string_equal(judged(recorded(fresh, fresh, "environment: {DEBUG: 'true'}"), live, NULL),
                        "unchecked containers[server].image");
    assert_string_equal(
        judged(recorded(fresh, fresh, "environment: {IMAGE: 'example.com/shelf:2'}"), live, NULL),
        "changed containers[server].image");
    assert_null(
        dig(recorded(fresh, fresh, "environment: {DB_PASSWORD: server}"), "sandbox.givenValues"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(only_the_words_that_differ_between_the_runs_are_unchecked),
        TEST(a_shuffled_list_is_stored_in_a_stable_order),
        TEST(a_variable_that_only_one_run_has_is_no_leftover),
        TEST(hashes_and_restart_times_are_no_drift),
        TEST(a_value_counts_if_the_resource_or_a_given_environment_decides_it),
        TEST(a_number_may_come_from_the_environment_too),
        TEST(a_value_from_a_status_that_the_sandbox_lacked_is_unchecked),
        TEST(an_object_is_left_over_only_if_the_fresh_run_would_have_made_it_by_now),
        TEST(objects_with_random_names_are_unchecked),
        TEST(a_masked_recording_holds_no_secret),
        TEST(a_secret_from_the_resource_is_compared_though_it_is_not_stored),
        TEST(a_recording_is_the_same_whatever_the_password),
        TEST(a_change_beside_a_password_still_voids_a_recording),
        TEST(the_generation_tells_that_a_password_may_have_changed),
        TEST(a_recording_is_void_once_the_spec_or_an_input_changes),
        TEST(a_secret_that_the_sandbox_lacked_makes_its_users_unchecked),
        TEST(a_client_secret_and_the_operators_token_are_not_stored),
        TEST(an_image_is_asked_for_only_by_its_whole_name_or_tag),
        TEST(what_came_from_a_label_that_has_changed_is_unchecked),
        TEST(history_is_told_by_whole_words_and_never_comes_from_the_resource),
        TEST(only_whole_lines_and_items_may_change_places),
        TEST(a_random_word_hides_no_stale_line_after_it),
        TEST(a_given_variable_decides_only_the_values_that_repeat_it),
        TEST(failed_allocations_are_survived),
        TEST(failed_allocations_are_survived_with_real_secrets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
