/* The spec language, through the public header. */
#include "support/testing.h"

#define HEADING                                                                                    \
    "specdrift: 1\nname: shelf\nmanagers: [operator]\ntrustOperator: false\n"                      \
    "resource: {group: example.com, kind: Shelf, plural: shelves, versions: [v1]}\n"
#define WEB "objects:\n- {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, "
#define BOX "objects:\n- {apiVersion: example.com/v1, kind: Box, metadata: {name: b}, spec: %s}"

static specdrift_spec *load(const char *body)
{
    specdrift_spec *spec;
    specdrift_error error;
    if (specdrift_spec_load(&spec, yaml(HEADING "%s", body), &error))
        fail_msg("%s: %s", error.pointer, error.message);
    return spec;
}

static json_t *shelf(const char *fields)
{
    return yaml(
        "{apiVersion: example.com/v1, kind: Shelf, metadata: {name: s, uid: u}, spec: {%s}}",
        fields);
}

static json_t *check(const char *body, const char *fields, const json_t *objects, bool complete)
{
    specdrift_spec *spec = load(body);
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    specdrift_report *report;
    specdrift_error error;
    options.complete = complete;
    specdrift_status status =
        specdrift_check(&report, spec, shelf(fields), objects, &options, &error);
    specdrift_spec_free(spec);
    return status ? kept(json_pack("{ssss}", "reason", error.message, "pointer", error.pointer))
                  : report_json(report);
}

static const char *with_container(const char *heading, const char *fields)
{
    return kept_text(xprintf("%s\n" WEB "spec: {template: {spec: {containers: [{name: c, %s}]}}}}",
                             heading, fields));
}

/* The operator wrote all of the live container. */
static json_t *check_container(const char *wanted, const char *fields, const char *live)
{
    json_t *object =
        with_manager(deployment_with_container(live), "operator", deployment_with_container(live));
    return check(with_container("params: {image: }", wanted), fields,
                 kept(json_pack("[O]", object)), false);
}

static void templates_expand(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"{a: '${spec.n}', b: 'x${spec.n}${spec.none}${spec.t}', c: '$${a}', $$d: 1}",
         "'n': 2, t: true", "{a: 2, b: x2true, c: '${a}', $d: 1}"},
        {"{a: {$if: spec.t, b: 1}, c: {$if: spec.t, $then: 1, $else: 2}}", "", "{c: 2}"},
        {"{a: [1, {$if: spec.t, $then: [2, 3]}, {$if: '!spec.t', $then: 4}, '${spec.none}']}",
         "t: true", "{a: [1, 2, 3]}"},
        {"{a: [{$each: spec.l}, {$each: spec.l, $as: i, $if: i > 1, v: '${i}'}]}", "l: [1, 2]",
         "{a: [1, 2, {v: 2}]}"},
        {"{a: {$each: spec.m, $as: k, $then: '${k}=${spec.m[k]}'}}", "m: {p: 1}", "{a: [p=1]}"},
        {"{$base: '${spec.m}', a: 1, b: 1, $overlay: {b: 2, c: {$if: false, $then: 2}}}",
         "m: {a: 0, c: 0}", "{a: 1, b: 2, c: 0}"},
        {"{'${spec.k}': 1, '${spec.none}': 2}", "k: key", "{key: 1}"},
        {"{a: '${pair(1, twice)}', b: '${any()}', c: '${any(7)}'}", "'n': 2",
         "{a: {l: 1, r: 4}, c: 7}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        specdrift_spec *spec = load(kept_text(xprintf(
            "let: {twice: spec.n * 2}\nfragments: {'pair(l, r)': {l: '${l}', r: '${r}'}}\n" BOX,
            cases[i][0])));
        json_t *rendering;
        assert_int_equal(
            specdrift_render(&rendering, spec, shelf(cases[i][1]), NULL, false, NULL, NULL), 0);
        specdrift_spec_free(spec);
        assert_json(dig(first_entry(kept(rendering)), "spec"), yaml("%s", cases[i][2]));
    }
}

static void each_place_is_stated_absent_unknown_or_any(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"env: [{name: A}]", "", "env: [{name: A}, {name: B}], args: [x]", ""},
        {"env: [{$if: spec.a, name: A}]", "", "env: [{name: A}]", "extra containers[c].env[A]"},
        {"env: [{$if: spec.a, name: A}, {name: A}]", "", "env: [{name: A}]", ""},
        {"env: {$if: spec.a, $then: [{name: A}]}", "", "env: [{name: A}, {name: B}]",
         "extra containers[c].env[A]"},
        {"env: [{$each: spec.env}]", "", "env: [{name: B}]", "extra containers[c].env[B]"},
        {"env: '${spec.env}'", "", "env: [{name: B}]", "extra containers[c].env[B]"},
        {"env: [{name: '${spec.a}'}]", "a: A", "env: [{name: A}, {name: B}]",
         "extra containers[c].env[B]"},
        {"env: [{name: A, value: x}, {$each: spec.env}]", "env: [{name: A, value: z}]",
         "env: [{name: A, value: z}]", ""},
        {"env: [{name: A, value: '${spec.a}'}]", "", "env: [{name: A, value: z}]",
         "changed containers[c].env[A].value"},
        {"env: [{$ordered: true}, {name: A}, {name: B}]", "", "env: [{name: B}, {name: A}]",
         "changed containers[c].env[B]"},
        {"env: [{name: B, value: $(A)}, {name: A}]", "", "env: [{name: A}, {name: B, value: $(A)}]",
         ""},
        {"workingDir: '${spec.a}'", "", "workingDir: /x", "extra containers[c].workingDir"},
        {"resources: \"${first(spec.r, {'limits': {'cpu': 1}})}\"", "",
         "resources: {limits: {cpu: 1, memory: 1}}", "extra containers[c].resources.limits.memory"},
        {"resources: \"${spec.a ? spec.r : {'limits': {'cpu': 1}}}\"", "",
         "resources: {limits: {cpu: 1, memory: 1}}", "extra containers[c].resources.limits.memory"},
        {"resources: {limits: {cpu: 1}}", "", "resources: {limits: {cpu: 1, memory: 1}}", ""},
        {"resources: {$if: spec.a, $then: {limits: {cpu: 1}}, $else: {requests: {cpu: 1}}}", "",
         "resources: {limits: {cpu: 1}, requests: {cpu: 1}}",
         "extra containers[c].resources.limits.cpu"},
        {"image: '${params.image}'", "", "image: a", "unchecked containers[c].image"},
        {"image: '${first(spec.a, params.image)}'", "a: b", "image: a",
         "changed containers[c].image"},
        {"env: [{$if: params.image == 'a', name: A}]", "", "env: [{name: A}]",
         "unchecked containers[c].env[A]"},
        {"env: [{$if: params.image == 'a' && spec.a, name: A}]", "", "env: [{name: A}]",
         "extra containers[c].env[A]"},
        {"env: [{$each: params.image.split('')}, {$each: spec.env}]", "", "env: [{name: A}]",
         "unchecked containers[c].env"},
        {"args: [{$if: params.image == 'a', $then: x}]", "", "args: [z]",
         "unchecked containers[c].args"},
        {"image: '${any()}'", "", "image: a", ""},
        {"image: 'a:${any()}-x'", "", "image: 'a:1-x'", ""},
        {"image: 'a:${any()}-x'", "", "image: 'a:1-z'", "changed containers[c].image"},
        {"image: 'a${params.image}'", "", "image: ab", "unchecked containers[c].image"},
        {"workingDir: {$json: '{\"a\": [1, \"${any()}\"]}'}", "",
         "workingDir: '{ \"a\":[1.0,\"x\"] }'", ""},
        {"workingDir: {$json: '{\"a\": 1}'}", "", "workingDir: '{\"a\": 1, \"b\": 2}'",
         "changed containers[c].workingDir"},
        {"workingDir: \"${referenced('k-')}\"", "",
         "workingDir: k-1, envFrom: [{secretRef: {name: k-2}}]",
         "changed containers[c].workingDir"},
        {"workingDir: \"${referenced('k-')}\"", "", "workingDir: k-1",
         "unchecked containers[c].workingDir"},
        {"workingDir: '${live.metadata.name}'", "", "workingDir: web", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *report = check_container(cases[i][0], cases[i][1], cases[i][2]);
        if (dig(report, "reason") || !same_text(summary_of(report), cases[i][3]))
            fail_msg("%s: \"%s\" %s", cases[i][0], summary_of(report), text_at(report, "reason"));
    }
}

static void no_patch_adds_what_is_unknown(void **state)
{
    (void)state;
    json_t *entry =
        first_entry(check_container("env: [{name: A, value: '${params.image}'}]", "", ""));
    assert_string_equal(text_at(entry, "action"), "manual");
    assert_null(dig(entry, "patch"));
    entry = first_entry(
        check_container("env: [{name: A, value: \"x${unknown('not yet', 'z')}\"}]", "", ""));
    assert_json(dig(json_array_get(dig(entry, "patch"), 1), "value"),
                yaml("[{name: A, value: xz}]"));
}

static void a_finding_says_which_fields_ask_for_it(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"image: \"${first(spec.a.b, spec.c, spec.d, 'x')}\"", "c: new", "[spec.c, spec.a.b]"},
        {"env: [{$if: spec.t || spec.u, name: A, value: '${spec.v}'}]", "t: true",
         "[spec.t, spec.v]"},
        {"resources: '${spec.r}'", "r: {limits: {a.b/c: 1}}", "[spec.r]"},
        {"args: [same, '${spec.a}', '${spec.b}']", "a: same, b: new", "[spec.b]"},
        {"image: \"${spec.l.filter(i, i.k == 'b')[0].v}\"", "l: [{k: a}, {k: b, v: new}]",
         "['spec.l[1].v']"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *entry =
            first_entry(check_container(cases[i][0], cases[i][1], "image: old, args: [same]"));
        assert_json(dig(json_array_get(dig(entry, "findings"), 0), "because"),
                    yaml("%s", cases[i][2]));
    }
}

static void a_field_of_the_wrong_type_is_named(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"env: [{$if: spec.a, name: A}]", "a: 'true'", "spec.a: expected a boolean, found a string",
         "/spec/a"},
        {"image: '${spec.a.b}'", "a: [1]", "spec.a: expected a map, found a list", "/spec/a"},
        {"workingDir: '${spec.a}'", "a: true", "spec.a: expected a string, found a boolean",
         "/spec/a"},
        {"workingDir: 'x${spec.a}'", "a: {}", "spec.a: expected a string, found a map", "/spec/a"},
        {"env: [{$each: spec.a}]", "a: [{name: A}, 3]",
         "spec.a[1]: expected a map, found an integer", "/spec/a/1"},
        {"image: '${1 / 0}'", "", "the spec fails at /objects/0/", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *report = check_container(cases[i][0], cases[i][1], "");
        assert_contains(text_at(report, "reason"), cases[i][2]);
        assert_string_equal(text_at(report, "pointer"), cases[i][3]);
    }
    const json_t *untaken =
        check_container("env: [{$if: spec.t, name: A, value: '${spec.a.b}'}]", "a: 1", "");
    assert_string_equal(text_at(untaken, "verdict"), "in-sync");
}

static const char *actions_of(const json_t *report)
{
    Buffer actions = {0};
    size_t i;
    const json_t *entry;
    buffer_printf(&actions, "%s:", text_at(report, "verdict"));
    json_array_foreach (dig(report, "objects"), i, entry)
        buffer_printf(&actions, " %s %s", text_at(entry, "action"), text_at(entry, "name"));
    return kept_text(buffer_take(&actions));
}

#define MAP(name, owner)                                                                           \
    "{apiVersion: v1, kind: ConfigMap, metadata: {name: " name ", ownerReferences: [{" owner "}]}" \
    "}"
#define OURS "kind: Shelf, name: s, uid: u"

static void objects_pair_by_name_and_belong_by_uid(void **state)
{
    (void)state;
    const char *spec =
        "exhaustive: [ConfigMap]\nskip: [{if: spec.paused, reason: paused}]\n"
        "refuse: [{if: spec.bad, reason: bad}]\nobjects:\n"
        "- {$each: spec.names, $as: name, apiVersion: v1, kind: ConfigMap, metadata: {name: "
        "'${name}'}, data: '${spec.data}'}\n"
        "- {$if: spec.more, apiVersion: v1, kind: ConfigMap, metadata: {name: more}}";
    static const struct {
        const char *fields, *objects;
        bool complete;
        const char *actions;
    } cases[] = {
        {"names: [a]", "", true, "drifted: create a"},
        {"names: [a]", "", false, "unchecked: none a"},
        {"names: [a, a]", MAP("a", OURS), false, "in-sync: none a"},
        {"names: [more]", MAP("more", OURS), false, "in-sync: none more"},
        {"names: [a]", MAP("a", OURS) "," MAP("b", OURS), false, "drifted: none a delete b"},
        {"names: [a]", MAP("a", OURS) "," MAP("b", "kind: Shelf, name: s"), false,
         "drifted: none a delete b"},
        {"names: [a]", MAP("a", OURS) "," MAP("b", "kind: Shelf, name: s, uid: old"), false,
         "in-sync: none a"},
        {"names: [a]", MAP("a", OURS) "," MAP("more", OURS), false, "drifted: none a delete more"},
        {"names: [a]", MAP("a", OURS) "," MAP("more", "kind: Other"), false,
         "in-sync: none a none more"},
        {"names: [a], data: {k: v}", MAP("a", "kind: Shelf, name: rival, uid: r"), false,
         "drifted: manual a"},
        {"names: [a], paused: true, bad: true", "", true, "skipped:"},
        {"names: [a], bad: true", "", true, "blocked:"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(actions_of(check(spec, cases[i].fields, yaml("[%s]", cases[i].objects),
                                             cases[i].complete)),
                            cases[i].actions);
}

static void an_input_is_unknown_until_it_is_given_or_known_to_be_missing(void **state)
{
    (void)state;
    const char *spec =
        "inputs: {key: {apiVersion: v1, kind: Secret, name: '${spec.key}'}}\nobjects:\n"
        "- {$if: key != null && key.data == null, apiVersion: v1, kind: ConfigMap, metadata: "
        "{name: a}}";
    const char *secret = "{apiVersion: v1, kind: Secret, metadata: {name: k}, data: {a: b}}";
    assert_string_equal(actions_of(check(spec, "key: k", yaml("[" MAP("a", OURS) "]"), false)),
                        "unchecked: none a");
    assert_string_equal(actions_of(check(spec, "key: k", yaml("[" MAP("a", OURS) "]"), true)),
                        "drifted: delete a");
    assert_string_equal(actions_of(check(spec, "key: k", yaml("[%s]", secret), true)),
                        "drifted: create a");

    specdrift_spec *loaded = load(spec);
    json_t *needs;
    specdrift_needs(&needs, loaded, shelf("key: k"), NULL, NULL);
    assert_json(kept(needs),
                yaml("[{apiVersion: v1, kind: ConfigMap, namespace: '', name: a, role: derived},"
                     " {apiVersion: v1, kind: Secret, namespace: '', name: k, role: input, "
                     "metadataOnly: true}]"));
    specdrift_needs(&needs, loaded, NULL, NULL, NULL);
    assert_json(
        json_array_get(kept(needs), 1),
        yaml("{apiVersion: v1, kind: Secret, namespace: '', role: input, metadataOnly: true}"));
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    specdrift_report *report;
    options.complete = true;
    options.unreadable_kinds = yaml("[ConfigMap]");
    specdrift_check(&report, loaded, shelf("key: k"), yaml("[%s]", secret), &options, NULL);
    assert_string_equal(actions_of(report_json(report)), "unchecked: none a");
    specdrift_spec_free(loaded);
}

static void a_sensitive_value_is_secret_wherever_it_lands_or_once_landed(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"workingDir: 'x${spec.db.pin.upperAscii()}'", "db: {pin: hunter2}", "workingDir: hunter3"},
        {"workingDir: '${spec.db.pin}'", "", "workingDir: hunter2"},
        {"args: [a, {$if: has(spec.db.pin), $then: '-p${spec.db.pin}'}]", "",
         "args: [a, -phunter2]"},
        {"env: [{$if: spec.t, name: A, value: '${spec.db.pin}'}]", "",
         "env: [{name: A, value: hunter2}]"},
        {"args: '${spec.list.map(i, i.pin)}'", "list: [{pin: hunter2}]", "args: [hunter3]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        specdrift_spec *spec =
            load(with_container("sensitive: [spec.db.pin, 'spec.list[*].pin']", cases[i][0]));
        specdrift_report *report;
        json_t *masked;
        specdrift_check(&report, spec, shelf(cases[i][1]),
                        kept(json_pack("[O]", deployment_with_container(cases[i][2]))), NULL, NULL);
        specdrift_spec_free(spec);
        specdrift_report_masked(&masked, report, NULL);
        assert_contains(kept_text(json_dumps(report_json(report), 0)), "hunter");
        assert_null(strcasestr(kept_text(json_dumps(kept(masked), 0)), "hunter"));
    }
}

static void a_bad_spec_is_refused_with_its_place(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"object: []", "/object", "did you mean \"objects\""},
        {"objects: []", "/objects", "empty"},
        {"objects: [{apiVersion: v1, kind: Pod}]", "/objects/0", "\"metadata\" is missing"},
        {"objects: [{apiVersion: v1, kind: '${1}', metadata: {name: a}}]", "/objects/0/kind",
         "expression"},
        {"objects: [{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {}}]", "/objects/0",
         "only the metadata"},
        {WEB "spec: {$iff: true}}", "/objects/0/spec/$iff", "did you mean \"$if\""},
        {WEB "spec: {$if: true}}", "/objects/0/spec", "needs a $then"},
        {WEB "spec: {$else: 1}}", "/objects/0/spec/$else", "does not belong"},
        {WEB "spec: {$each: '[]', a: 1}}", "/objects/0/spec", "\"$as\" is missing"},
        {WEB "spec: {$if: '${true}', a: 1}}", "/objects/0/spec/$if", "without ${...}"},
        {WEB "spec: '${spce.a}'}", "/objects/0/spec", "did you mean \"spec\""},
        {WEB "spec: '${params.a}'}", "/objects/0/spec", "not declared under params"},
        {WEB "spec: '${1'}", "/objects/0/spec", "expected \"}\""},
        {"exhaustive: [Pod]\n" WEB "}", "/exhaustive/0", "no object"},
        {"let: {a: b, b: a}\n" WEB "}", "/let/a", "in terms of itself"},
        {"let: {spec: '1'}\n" WEB "}", "/let/spec", "already in use"},
        {"let: {'a b': '1'}\n" WEB "}", "/let/a b", "expected a name"},
        {"let: {'true': '1'}\n" WEB "}", "/let/true", "expected a name"},
        {"inputs: {'a(b)': {apiVersion: v1, kind: Pod}}\n" WEB "}", "/inputs/a(b)", "no arguments"},
        {"skip: [{reason: r}]\n" WEB "}", "/skip/0", "\"if\" is missing"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        specdrift_spec *spec;
        specdrift_error error;
        assert_int_equal(specdrift_spec_load(&spec, yaml(HEADING "%s", cases[i][0]), &error),
                         SPECDRIFT_INVALID);
        assert_null(spec);
        assert_string_equal(error.pointer, cases[i][1]);
        assert_contains(error.message, cases[i][2]);
    }
}

static void lint_follows_fields_through_names_and_loops(void **state)
{
    (void)state;
    const json_t *crd = yaml(
        "{kind: CustomResourceDefinition, spec: {group: example.com, names: {kind: Shelf, plural: "
        "shelves},"
        " versions: [{name: v1, schema: {openAPIV3Schema: {properties: {spec: {properties: {count: "
        "{type: integer},"
        " books: {items: {properties: {title: {type: string}, year: {type: integer}}}}}}}}}}]}}");
    static const char *const cases[][2] = {
        {"['${spec.count}', '${spec.books}']", ""},
        {"['${spec.cuont}', '${spec}']",
         "the CRD has no field spec.cuont (did you mean \"count\"?)"},
        {"['${spec.books}', '${first(spec.count, 0) != 0}']", ""},
        {"['${spec.books}', '${spec.count != 0}']", "an absent spec.count is null"},
        {"['${spec.books}', '${spec.count < 3}']", "an absent spec.count is null"},
        {"['${spec.books}', '${spec.count > 3}']", ""},
        {"['${spec.count}', '${has(spec.books) ? titleOf(spec.books[0]) : 1}']",
         "spec.books[*].year reaches nothing"},
        {"['${spec}', '${spec.books.map(b, b).filter(b, b.yaer > 1)}']",
         "no field spec.books[*].yaer"},
        {"['${spec.count}', {$each: spec.books, $as: b, $then: '${b.title}${b.year}'}]", ""},
        {"['${spec.books}']", "spec.count reaches nothing"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        specdrift_spec *spec =
            load(kept_text(xprintf("let: {titleOf(book): book.title}\n" BOX, cases[i][0])));
        json_t *problems;
        assert_int_equal(specdrift_spec_lint(&problems, spec, crd, NULL), SPECDRIFT_OK);
        specdrift_spec_free(spec);
        assert_int_equal(json_array_size(kept(problems)), *cases[i][1] != '\0');
        assert_contains(text_at(json_array_get(problems, 0), "message"), cases[i][1]);
    }
}

static void a_value_under_an_unknown_condition_is_unchecked_even_if_it_is_there(void **state)
{
    (void)state;
    json_t *report =
        check_container("resources: {limits: {$overlay: {$if: \"params.image == 'a'\", cpu: '1'}}}",
                        "", "resources: {limits: {cpu: '1'}}");
    assert_string_equal(summary_of(report), "unchecked containers[c].resources.limits.cpu");
}

static void a_branch_that_copies_from_the_resource_opens_the_other_too(void **state)
{
    (void)state;
    json_t *report = check_container(
        "resources: {$if: spec.large, $then: '${spec.resources}', $else: {limits: {cpu: 1}}}", "",
        "resources: {limits: {cpu: 1, memory: 1Gi}}");
    assert_string_equal(summary_of(report), "extra containers[c].resources.limits.memory");
}

static void a_mount_waits_for_a_volume_that_is_not_known(void **state)
{
    (void)state;
    json_t *report =
        check("params: {claim: }\n" WEB "spec: {template: {spec: {"
              "containers: [{name: c, volumeMounts: [{name: v, mountPath: /v}]}], "
              "volumes: [{name: v, persistentVolumeClaim: {claimName: '${params.claim}'}}]}}}}",
              "", kept(json_pack("[O]", deployment_with_container("volumeMounts: []"))), false);
    assert_string_equal(summary_of(report),
                        "missing containers[c].volumeMounts[/v]; missing volumes[v]");
    assert_null(dig(first_entry(report), "patch"));
}

static void a_restart_that_may_lose_data_counts_as_one_that_does(void **state)
{
    (void)state;
    json_t *report =
        check("params: {store: }\n" WEB "$restartLosesData: \"params.store == 'memory'\", "
              "spec: {template: {spec: {containers: [{name: c, image: b}]}}}}",
              "", kept(json_pack("[O]", deployment_with_container("image: a"))), false);
    assert_true(
        json_is_true(dig(json_array_get(dig(first_entry(report), "findings"), 0), "destructive")));
}

static json_t *check_unwanted_claim(const char *metadata)
{
    return check("objects: [{$if: spec.stores, apiVersion: v1, kind: PersistentVolumeClaim, "
                 "metadata: {name: data}}]",
                 "",
                 yaml("[{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, "
                      "ownerReferences: [{uid: u}], %s}}]",
                      metadata),
                 false);
}

static void a_left_over_claim_holds_data_and_is_no_drift_once_it_is_going(void **state)
{
    (void)state;
    json_t *entry = first_entry(check_unwanted_claim(""));
    assert_string_equal(text_at(entry, "action"), "delete");
    assert_true(json_is_true(dig(json_array_get(dig(entry, "findings"), 0), "destructive")));
    entry = first_entry(check_unwanted_claim("deletionTimestamp: '2025-01-01T00:00:00Z'"));
    assert_string_equal(text_at(entry, "action"), "none");
}

static void the_text_around_holes_is_compared(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"'a${any()}b${any()}c'", "a1b2c", ""},
        {"'a${any()}b${any()}c'", "a12c", "changed containers[c].workingDir"},
        {"{$json: '{\"a\": [1, \"${any()}\"]}'}", "'{\"a\":[1,\"x\"]}'", ""},
        {"{$json: '{\"a\": [1, \"${any()}\"]}'}", "'{\"a\":[2,\"x\"]}'",
         "changed containers[c].workingDir"},
        {"{$json: 'not ${any()}'}", "not JSON", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            summary_of(check_container(kept_text(xprintf("workingDir: %s", cases[i][0])), "",
                                       kept_text(xprintf("workingDir: %s", cases[i][1])))),
            cases[i][2]);
}

static void what_only_the_other_branch_lists_is_absent(void **state)
{
    (void)state;
    json_t *report = check_container("env: {$if: spec.a, $then: [{name: A}], $else: [{name: B}]}",
                                     "", "env: [{name: A}, {name: B}, {name: C}]");
    assert_string_equal(summary_of(report), "extra containers[c].env[A]");
}

static void an_object_that_cannot_be_told_is_unchecked(void **state)
{
    (void)state;
    static const char *const objects[] = {
        "$each: \"params.names.split(',')\", $as: name, metadata: {name: '${name}'}",
        "metadata: {name: '${params.names}'}",
        "metadata: {name: web}",
    };
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        json_t *report =
            check(kept_text(xprintf(
                      "params: {names: }\nobjects: [{apiVersion: apps/v1, kind: Deployment, %s}]",
                      objects[i])),
                  "", yaml("[{apiVersion: apps/v1beta1, kind: Deployment, metadata: {name: web}}]"),
                  true);
        assert_string_equal(text_at(report, "verdict"), "unchecked");
    }
}

static void a_derived_secret_is_judged_by_its_metadata(void **state)
{
    (void)state;
    json_t *report =
        check("objects: [{apiVersion: v1, kind: Secret, metadata: {name: s, labels: {a: b}}}]", "",
              yaml("[{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: YQ==}}]"), true);
    assert_string_equal(summary_of(report), "missing metadata.labels.a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(templates_expand),
        TEST(each_place_is_stated_absent_unknown_or_any),
        TEST(no_patch_adds_what_is_unknown),
        TEST(a_finding_says_which_fields_ask_for_it),
        TEST(a_field_of_the_wrong_type_is_named),
        TEST(objects_pair_by_name_and_belong_by_uid),
        TEST(an_input_is_unknown_until_it_is_given_or_known_to_be_missing),
        TEST(a_sensitive_value_is_secret_wherever_it_lands_or_once_landed),
        TEST(a_bad_spec_is_refused_with_its_place),
        TEST(lint_follows_fields_through_names_and_loops),
        TEST(a_value_under_an_unknown_condition_is_unchecked_even_if_it_is_there),
        TEST(a_branch_that_copies_from_the_resource_opens_the_other_too),
        TEST(a_mount_waits_for_a_volume_that_is_not_known),
        TEST(a_restart_that_may_lose_data_counts_as_one_that_does),
        TEST(a_left_over_claim_holds_data_and_is_no_drift_once_it_is_going),
        TEST(the_text_around_holes_is_compared),
        TEST(what_only_the_other_branch_lists_is_absent),
        TEST(an_object_that_cannot_be_told_is_unchecked),
        TEST(a_derived_secret_is_judged_by_its_metadata),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
