/* Tests the prediction of status writes, and the diagnosis of CRDs. */
#include "base/json.h"
#include "support/allocations.h"
#include "support/testing.h"

#define STRING "{'type':'string'}"
#define KEEP "'x-kubernetes-preserve-unknown-fields':true"
#define RULE(text) "'x-kubernetes-validations':[{'rule':'" text "'}]"
#define MAP(fields) "{'type':'object','properties':{" fields "}}"
#define ROOT(status) MAP("'status':" status)
#define PHASE MAP("'phase':" STRING)
#define PHASE_AND_URL MAP("'phase':" STRING ",'url':" STRING)
#define SUBRESOURCE ",'subresources':{'status':{}}"
#define STORED ",'storage':true"
#define VERSION(name, root, more)                                                                  \
    "{'name':'" name "','served':true,'schema':{'openAPIV3Schema':" root "}" more "}"
#define VERSIONS(list) "'versions':[" list "]"
#define ONLY(root, more) VERSIONS(VERSION("v1", root, STORED more))
#define HEALTHY ONLY(ROOT(PHASE), SUBRESOURCE)
#define STORED_AS(root, stored_root, more)                                                         \
    VERSIONS(VERSION("v1", root, more) "," VERSION("v0", stored_root, STORED))
#define WEBHOOK ",'conversion':{'strategy':'Webhook'}"

static json_t *definition_at(const char *api, const char *spec)
{
    return quoted_json("{'apiVersion':'apiextensions.k8s.io/%s','kind':'CustomResourceDefinition',"
                       "'metadata':{'name':'shelves.example.com'},"
                       "'spec':{'group':'example.com','names':{'kind':'Shelf'},%s}}",
                       api, spec);
}

static json_t *definition(const char *spec)
{
    return definition_at("v1", spec);
}

static json_t *shelf(const char *fields)
{
    return quoted_json("{'apiVersion':'example.com/v1','kind':'Shelf','metadata':{'name':'a'},%s}",
                       fields);
}

/* The helpers from here on release the JSON that they are given. */
static json_t *predict(json_t *crd, json_t *resource)
{
    json_t *prediction;
    assert_int_equal(specdrift_status_predict(&prediction, crd, resource, NULL), SPECDRIFT_OK);
    json_decref(crd);
    json_decref(resource);
    return prediction;
}

static json_t *diagnose(json_t *crd, json_t *shipped)
{
    json_t *diagnosis;
    assert_int_equal(specdrift_crd_diagnose(&diagnosis, crd, shipped, NULL), SPECDRIFT_OK);
    json_decref(crd);
    json_decref(shipped);
    return diagnosis;
}

/* A partial match: the actual maps may have extra keys, and a message extra words. */
static bool resembles(const json_t *actual, const json_t *expected)
{
    const char *key;
    const json_t *part;
    if (!json_is_object(expected) && !json_is_array(expected))
        return same_json(actual, expected);
    EACH_FIELD (key, part, expected) {
        const json_t *found = json_object_get(actual, key);
        bool alike = same_text(key, "message")
                         ? strstr(text_at(actual, key), json_string_value(part)) != NULL
                     : same_text(key, "storedStatus")
                         ? same_json(found, part)
                         : resembles(found ? found : json_null(), part);
        if (!alike)
            return false;
    }
    EACH_ITEM (part, expected)
        if (!resembles(json_array_get(actual, part_index), part))
            return false;
    return actual && json_typeof(actual) == json_typeof(expected) &&
           json_array_size(actual) == json_array_size(expected);
}

static void assert_resembles(json_t *actual, json_t *expected)
{
    if (!resembles(actual, expected))
        fail_msg("expected %s\ngot %s", json_dumps(expected, 0), json_dumps(actual, 0));
    json_decref(actual);
    json_decref(expected);
}

static void assert_write(const char *spec, const char *fields, const char *expected)
{
    assert_resembles(predict(definition(spec), shelf(fields)), quoted_json("{%s}", expected));
}

static json_t *predict_status(const char *schema, const char *status)
{
    json_t *crd = definition(HEALTHY);
    json_t *resource = shelf("'status':null");
    json_t *version = json_array_get(dig(crd, "spec.versions"), 0);
    json_object_set_new(dig(version, "schema.openAPIV3Schema.properties"), "status",
                        quoted_json("%s", schema));
    json_object_set_new(resource, "status", quoted_json("%s", status));
    return predict(crd, resource);
}

static void the_subresource_decides_which_call_writes(void **state)
{
    (void)state;
    assert_write(
        HEALTHY, "'status':{'phase':'Up'}",
        "'update':{'code':200,'storedStatus':null,'generationBumped':false,'message':'ignored'},"
        "'updateStatus':{'code':200,'storedStatus':{'phase':'Up'},'generationBumped':false,'pruned'"
        ":[]}");
    assert_write(ONLY(ROOT(PHASE), ""), "'status':{}",
                 "'update':{'code':200,'storedStatus':{},'generationBumped':true},"
                 "'updateStatus':{'code':404,'storedStatus':null,'message':'although the object'}");
    assert_write(HEALTHY, "'status':{'phase':1}",
                 "'update':{'code':200},'updateStatus':{'code':422}");
    assert_write(VERSIONS(VERSION("v2", PHASE, STORED)), "'status':{}",
                 "'update':{'code':404},'updateStatus':{'code':404}");
}

static void pruning_and_defaulting(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        /* The schema, what is sent, what is stored, and what is pruned. */
        {PHASE, "{'z':{'a':1},'phase':'Up','a.b':1}", "{'phase':'Up'}",
         "'status.z','status[\\'a.b\\']'"},
        {"{'type':'object'}", "{'a':1}", "{}", "'status.a'"},
        {"{" KEEP ",'properties':{'a':" PHASE "}}", "{'a':{'x':1},'b':{'x':null}}",
         "{'a':{},'b':{'x':null}}", "'status.a.x'"},
        {"{" KEEP ",'items':" MAP("'a':" PHASE) "}", "[{'a':{'x':1},'b':2}]", "[{'a':{},'b':2}]",
         "'status[0].a.x'"},
        {"{'additionalProperties':" PHASE "}", "{'a':{'x':1},'b':null}", "{'a':{}}",
         "'status.a.x'"},
        {"{'additionalProperties':true}", "{'a':1,'b':[{'x':1}]}", "{'a':1,'b':[{}]}",
         "'status.b[0].x'"},
        {MAP("'a':" STRING
             ",'b':{'nullable':true,'default':1},'c':{'default':2},'d':{'default':3}"),
         "{'a':null,'b':null,'c':null}", "{'b':null,'c':2,'d':3}", ""},
        {"{'items':{'default':{},'properties':{'a':{'default':1}}}}", "[null,{}]",
         "[{'a':1},{'a':1}]", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_resembles(
            predict_status(cases[i][0], cases[i][1]),
            quoted_json("{'updateStatus':{'code':200,'storedStatus':%s,'pruned':[%s]}}",
                        cases[i][2], cases[i][3]));
    assert_write(ONLY(MAP("'spec':" PHASE), SUBRESOURCE), "'spec':{'x':1},'type':1,'status':{}",
                 "'updateStatus':{'code':200,'storedStatus':null,'pruned':['status']},'prunedSpec':"
                 "['spec.x','type']");
    assert_write(ONLY(ROOT("{'default':{}}"), SUBRESOURCE), "'status':{}",
                 "'update':{'storedStatus':{}}");
}

static void the_storage_version_prunes_last(void **state)
{
    (void)state;
    assert_write(
        STORED_AS(ROOT(PHASE_AND_URL), ROOT(MAP("'phase':{'type':'integer'}")), SUBRESOURCE),
        "'status':{'phase':'Up','url':'x'}",
        "'updateStatus':{'code':200,'storedStatus':{'phase':'Up'},'pruned':['status.url'],'message'"
        ":'storage version v0'}");
    assert_write(STORED_AS(ROOT(PHASE), MAP(""), ""), "'status':{}",
                 "'update':{'code':200,'storedStatus':null,'generationBumped':true}");
    assert_write(STORED_AS(MAP("'spec':" PHASE), MAP(""), SUBRESOURCE), "'spec':{}",
                 "'update':{'generationBumped':true},'prunedSpec':['spec']");
}

static void each_keyword_accepts_and_refuses(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"'type':'integer'", "2.0", "2.5"},
        {"'type':'number'", "2", "'2'"},
        {"'type':'array','items':" STRING, "['a']", "[null]"},
        {"'x-kubernetes-int-or-string':true", "'5%'", "true"},
        {"'enum':['Up',null],'nullable':true", "'Up'", "null"},
        {"'minimum':1", "1", "0"},
        {"'maximum':1.5,'exclusiveMaximum':true", "1.25", "1.5"},
        {"'multipleOf':3", "-9", "10"},
        {"'multipleOf':0.5", "1.5", "1.75"},
        {"'minLength':2,'maxLength':2", "'éé'", "'é'"},
        {"'maxItems':1", "[1]", "[1,2]"},
        {KEEP ",'minProperties':1", "{'a':1}", "{}"},
        {"'required':['a'],'properties':{'a':" STRING "}", "{'a':''}", "{'a':null}"},
        {"'additionalProperties':false", "{}", "{'a':1}"},
        {"'pattern':'^a+$'", "'aa'", "'ab'"},
        {"'type':'string','format':'date-time'", "'2024-02-29T10:00:00Z'",
         "'2023-02-29T10:00:00Z'"},
        {"'type':'string','format':'ipv4'", "'10.0.0.1'", "'ten'"},
        {"'type':'string','format':'unheard-of'", "'x'", "[]"},
        {"'x-kubernetes-list-type':'set'", "[1,'1']", "[1,2,1]"},
        {KEEP ",'x-kubernetes-list-type':'set'", "[{'a':1},{'a':2}]",
         "[{'a':1,'b':2},{'b':2,'a':1}]"},
        {KEEP ",'x-kubernetes-list-type':'map','x-kubernetes-list-map-keys':['a','b']",
         "[{'a':1},{'b':1}]", "[{'a':1,'c':1},{'a':1,'c':2}]"},
        {"'allOf':[{'minimum':1},{'maximum':2}]", "2", "3"},
        {"'anyOf':[{'pattern':'(?i)a'},{'minLength':1}],'maxLength':1", "'b'", "'bb'"},
        {"'oneOf':[{'minimum':1},{'minimum':2}]", "1", "2"},
        {"'not':{'enum':[1]}", "2", "1"},
    };
    char schema[256];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        snprintf(schema, sizeof schema, "{%s}", cases[i][0]);
        assert_resembles(
            predict_status(schema, cases[i][1]),
            quoted_json("{'updateStatus':{'code':200,'storedStatus':%s}}", cases[i][1]));
        assert_resembles(
            predict_status(schema, cases[i][2]),
            quoted_json("{'updateStatus':{'code':422,'storedStatus':null,'message':'status'}}"));
    }
}

static void what_cannot_be_known_is_not_guessed(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"{" RULE("self > 0") "}", "1", "validation rules"},
        {"{'pattern':'(?i)a'}", "'a'", "pattern"},
        {"{'not':{'pattern':'(?i)a'}}", "'a'", "pattern"},
        {"{'type':'string','format':'isbn'}", "'1'", "isbn"},
        {"{'type':'string','format':'date'}", "[]", "format"},
        {"{'type':'integer','format':'int32'}", "2147483648", "range"},
        {"{'minimum':0.5}", "0", "round"},
        {"{'multipleOf':0.1}", "0.3", "rounding"},
        {"{'enum':[1]}", "1.5", "cast"},
        {"{'$ref':'x'}", "1", "$ref"},
        {"{'x-kubernetes-embedded-resource':true}", "{}", "embeds"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_resembles(
            predict_status(cases[i][0], cases[i][1]),
            quoted_json("{'updateStatus':{'code':null,'generationBumped':null,'message':'%s'}}",
                        cases[i][2]));
    assert_write(STORED_AS(ROOT(PHASE), PHASE, "") WEBHOOK, "'status':{}",
                 "'update':{'code':null,'message':'webhook'},'updateStatus':{'code':404}");
    assert_write(VERSIONS("{'name':'v1','served':true" STORED "}"), "'status':{}",
                 "'update':{'code':null}");
}

static void the_rest_of_the_object_matters_only_where_it_can_refuse(void **state)
{
    (void)state;
    assert_write(ONLY(MAP("'spec':" STRING), SUBRESOURCE), "'spec':1",
                 "'update':{'code':null},'updateStatus':{'code':200}");
    assert_write(ONLY(MAP("'spec':{" RULE("self == oldSelf") "}"), ""), "'spec':1",
                 "'update':{'code':200}");
    assert_write(ONLY(MAP("'spec':{" RULE("self > oldSelf") "}"), ""), "'spec':1",
                 "'update':{'code':null}");
    assert_write(ONLY("{" KEEP "," RULE("has(self.status)") "}", SUBRESOURCE), "'status':{}",
                 "'updateStatus':{'code':null}");
}

#define LEGACY "'version':'v1','validation':{'openAPIV3Schema':" ROOT(PHASE) "}"

static void v1beta1_prunes_only_when_told_to(void **state)
{
    (void)state;
    assert_resembles(
        predict(definition_at("v1beta1", LEGACY SUBRESOURCE), shelf("'status':{'a':1}")),
        quoted_json("{'updateStatus':{'code':200,'storedStatus':{'a':1}}}"));
    assert_resembles(predict(definition_at("v1beta1", LEGACY ",'preserveUnknownFields':false"),
                             shelf("'status':{'a':1}")),
                     quoted_json("{'update':{'code':200,'storedStatus':{}}}"));
    assert_resembles(diagnose(definition_at("v1beta1", HEALTHY), NULL),
                     quoted_json("{'versions':[{'statusWrite':'updateStatus','problems':[]}]}"));
    assert_resembles(
        diagnose(definition_at("v1beta1", LEGACY), NULL),
        quoted_json("{'versions':[{'problems':[{'patch':[{'path':'/spec/subresources'}]}]}]}"));
}

/* Looks at the CRD's first version only. `shipped` may be NULL. */
static void assert_problems(const char *spec, const char *shipped, const char *call,
                            const char *problems)
{
    json_t *diagnosis = diagnose(definition(spec), shipped ? definition(shipped) : NULL);
    assert_resembles(json_incref(json_array_get(dig(diagnosis, "versions"), 0)),
                     quoted_json("{'statusWrite':'%s','problems':[%s]}", call, problems));
    json_decref(diagnosis);
}

#define PATCH(at, path)                                                                            \
    "'patch':[{'op':'test','path':'/spec/versions/" at                                             \
    "/name'},{'op':'add','path':'/spec/versions/" at path "'}]"
#define IN_STATUS "/schema/openAPIV3Schema/properties/status"

static void a_healthy_crd_has_no_problems(void **state)
{
    (void)state;
    assert_problems(HEALTHY, NULL, "updateStatus", "");
    assert_problems(HEALTHY, HEALTHY, "updateStatus", "");
    assert_problems(ONLY("{" KEEP "}", SUBRESOURCE), HEALTHY, "updateStatus", "");
    assert_problems(STORED_AS(ROOT(PHASE), ROOT(PHASE_AND_URL), SUBRESOURCE), NULL, "updateStatus",
                    "");
    assert_problems(ONLY(ROOT(PHASE), ""), ONLY(ROOT(PHASE), ""), "update", "");
    assert_problems(ONLY(PHASE, ""), ONLY(PHASE, ""), "none", "");
    assert_problems(VERSIONS("{'name':'v1'" STORED "}"), NULL, "none", "");
}

static void a_crd_with_no_status_has_no_problems(void **state)
{
    (void)state;
    assert_problems(ONLY(PHASE, ""), NULL, "none", "");
    assert_problems(STORED_AS(PHASE, PHASE, "") WEBHOOK, NULL, "none", "");
    /* In these, something shows that a status is meant to be written. */
    const char *both = "{'code':'no-status-subresource'},{'code':'status-pruned'}";
    assert_problems(ONLY(PHASE, ""), ONLY(ROOT(PHASE), SUBRESOURCE), "none", both);
    assert_problems(STORED_AS(PHASE, MAP("'phase':" STRING ",'status':" PHASE), ""), NULL, "none",
                    both);
}

static void problems_of_the_subresource(void **state)
{
    (void)state;
    assert_problems(ONLY(ROOT(PHASE), ""), NULL, "update",
                    "{'code':'no-status-subresource','severity':'warning','message':'Helm'," PATCH(
                        "0", "/subresources") "}");
    assert_problems(
        ONLY(ROOT(PHASE), ",'subresources':{'scale':{}}"), HEALTHY, "update",
        "{'severity':'error','message':'not found'," PATCH("0", "/subresources/status") "}");
    assert_problems(ONLY("{" KEEP ",'required':['status']}", ""), NULL, "update", "{'patch':null}");
    assert_problems(HEALTHY, ONLY(ROOT(PHASE), ""), "updateStatus",
                    "{'code':'unexpected-status-subresource','severity':'error'}");
}

static void problems_of_the_schema(void **state)
{
    (void)state;
    assert_problems(ONLY(PHASE, SUBRESOURCE), NULL, "none",
                    "{'code':'status-pruned','severity':'error'," PATCH("0", IN_STATUS) "}");
    assert_problems(
        ONLY(ROOT(MAP("'a/b':" MAP(""))), SUBRESOURCE), NULL, "updateStatus",
        "{'code':'empty-map','severity':'info'," PATCH(
            "0", IN_STATUS "/properties/a~1b/x-kubernetes-preserve-unknown-fields") "}");
    assert_problems(ONLY(ROOT("{'type':'object','additionalProperties':true}"), SUBRESOURCE), NULL,
                    "updateStatus", "{'code':'status-emptied','message':'status[*]'}");
    assert_problems(
        ONLY(ROOT("{'type':'object','required':['b'],'properties':{'a':{}}}"), SUBRESOURCE), NULL,
        "updateStatus", "{'code':'required-field-pruned','message':'status.b'}");
    assert_problems(
        ONLY(ROOT("{" RULE("true") ",'items':{'anyOf':[{'pattern':'(?i)a'}]}}"), SUBRESOURCE), NULL,
        "updateStatus",
        "{'code':'validation-rules','severity':'info'},{'code':'unreadable-pattern','severity':'"
        "info'}");
    assert_problems(VERSIONS("{'name':'v1','served':true" STORED SUBRESOURCE "}"), NULL,
                    "updateStatus", "{'code':'no-schema'}");
}

static void problems_of_the_storage_version(void **state)
{
    (void)state;
    assert_problems(
        STORED_AS(ROOT(PHASE_AND_URL), ROOT(PHASE), SUBRESOURCE), NULL, "updateStatus",
        "{'code':'storage-prunes-status','severity':'error','message':'status.url'," PATCH(
            "1", IN_STATUS "/properties/url") "}");
    assert_problems(STORED_AS(ROOT("{" KEEP "}"), ROOT(PHASE), SUBRESOURCE), NULL, "updateStatus",
                    "{'message':'lacks status[*].'}");
    assert_problems(STORED_AS(ROOT(PHASE), ROOT(STRING), SUBRESOURCE), NULL, "updateStatus",
                    "{'message':'status.phase','patch':null}");
    assert_problems(
        STORED_AS("{" KEEP "}", PHASE, SUBRESOURCE), NULL, "none",
        "{'code':'storage-prunes-status'},{'code':'storage-prunes-spec','severity':'warning'}");
    assert_problems(STORED_AS(ROOT(PHASE), PHASE, SUBRESOURCE) WEBHOOK, NULL, "updateStatus",
                    "{'code':'conversion-webhook','severity':'info'}");
}

#define NEWER ONLY(MAP("'spec':" PHASE ",'status':" PHASE_AND_URL), SUBRESOURCE)

static void problems_against_the_shipped_crd(void **state)
{
    (void)state;
    assert_problems(HEALTHY, NEWER, "updateStatus",
                    "{'code':'status-fields-missing','severity':'error','message':'status.url'},"
                    "{'code':'spec-fields-missing','severity':'error','message':'lacks spec,'}");
    assert_problems(NEWER, HEALTHY, "updateStatus", "");
    assert_problems(ONLY(ROOT("{'enum':[1]}"), SUBRESOURCE),
                    ONLY(ROOT("{'enum':[1,2]}"), SUBRESOURCE), "updateStatus",
                    "{'code':'values-refused','patch':null}");
    assert_problems(ONLY(ROOT(MAP("'phase':{'type':'integer'}")), SUBRESOURCE), HEALTHY,
                    "updateStatus", "{'code':'values-refused','message':'status.phase'}");
    assert_resembles(
        diagnose(definition(HEALTHY), definition(VERSIONS(VERSION("v2", PHASE, STORED)))),
        quoted_json(
            "{'name':'shelves.example.com','versions':[{'problems':[]},"
            "{'name':'v2','statusWrite':'none','problems':[{'code':'version-missing'}]}]}"));
}

static void assert_invalid(json_t *crd, json_t *resource, const char *pointer, const char *words)
{
    json_t *result;
    specdrift_error error;
    assert_int_equal(resource ? specdrift_status_predict(&result, crd, resource, &error)
                              : specdrift_crd_diagnose(&result, crd, NULL, &error),
                     SPECDRIFT_INVALID);
    assert_null(result);
    assert_string_equal(error.pointer, pointer);
    assert_non_null(strstr(error.message, words));
    json_decref(crd);
    json_decref(resource);
}

static void bad_input_is_refused_with_its_field(void **state)
{
    (void)state;
    assert_invalid(NULL, NULL, "", "\"kind\" is missing");
    assert_invalid(shelf("'spec':{}"), NULL, "/kind", "found Shelf");
    assert_invalid(definition_at("v2", HEALTHY), NULL, "/apiVersion", "v1beta1");
    assert_invalid(definition("'versions':{}"), NULL, "/spec/versions", "a list");
    assert_invalid(definition(VERSIONS("{'name':'v1'}")), NULL, "/spec/versions", "storage");
    assert_invalid(definition(HEALTHY), shelf("'kind':'Desk'"), "/kind", "not Desk");
    assert_invalid(definition(HEALTHY), shelf("'apiVersion':'v1'"), "/apiVersion", "group");
}

static json_t *nested(const char *format, int depth)
{
    json_t *json = json_object();
    while (depth-- > 0)
        json = json_pack(format, "items", json, "default");
    return json;
}

static json_t *definition_with_root(json_t *root)
{
    json_t *crd = definition(HEALTHY);
    json_object_set_new(dig(json_array_get(dig(crd, "spec.versions"), 0), "schema"),
                        "openAPIV3Schema", root);
    return crd;
}

static void depth_and_size_are_bounded(void **state)
{
    (void)state;
    json_t *deep = shelf("'status':{}");
    json_object_set_new(deep, "status", nested("{so}", MAX_NESTING + 1));
    assert_invalid(definition(ONLY("{" KEEP "}", "")), deep, "", "nested");
    assert_invalid(definition_with_root(nested("{so}", MAX_NESTING + 1)), NULL,
                   "/spec/versions/0/schema/openAPIV3Schema", "nested");
    json_t *doubling = json_pack("{s{so}}", "properties", "status", nested("{so s[nn]}", 40));
    assert_invalid(definition_with_root(doubling), shelf("'spec':{}"), "", "too large");
}

typedef struct {
    specdrift_status (*call)(json_t **, const json_t *, const json_t *, specdrift_error *);
    json_t *crd;
    json_t *other;
} Question;

static specdrift_status ask(const void *context, specdrift_error *error)
{
    const Question *question = context;
    json_t *result;
    specdrift_status status = question->call(&result, question->crd, question->other, error);
    json_decref(result);
    return status;
}

static void ask_while_allocations_fail(Question question)
{
    fail_each_allocation(ask, &question, false);
    json_decref(question.crd);
    json_decref(question.other);
}

#define BUSY                                                                                       \
    ROOT(MAP(                                                                                      \
        "'a':{'pattern':'^a','default':'a'},'b':{'x-kubernetes-list-type':'set'},'c':" MAP("")))

static void each_allocation_may_fail(void **state)
{
    (void)state;
    static const char spec[] = STORED_AS(BUSY, PHASE, SUBRESOURCE);
    ask_while_allocations_fail(
        (Question){specdrift_crd_diagnose, definition(spec), definition(NEWER)});
    ask_while_allocations_fail((Question){specdrift_status_predict, definition(spec),
                                          shelf("'spec':{},'status':{'b':[1,2],'c':{'x':1}}")});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_subresource_decides_which_call_writes),
        cmocka_unit_test(pruning_and_defaulting),
        cmocka_unit_test(the_storage_version_prunes_last),
        cmocka_unit_test(each_keyword_accepts_and_refuses),
        cmocka_unit_test(what_cannot_be_known_is_not_guessed),
        cmocka_unit_test(the_rest_of_the_object_matters_only_where_it_can_refuse),
        cmocka_unit_test(v1beta1_prunes_only_when_told_to),
        cmocka_unit_test(a_healthy_crd_has_no_problems),
        cmocka_unit_test(a_crd_with_no_status_has_no_problems),
        cmocka_unit_test(problems_of_the_subresource),
        cmocka_unit_test(problems_of_the_schema),
        cmocka_unit_test(problems_of_the_storage_version),
        cmocka_unit_test(problems_against_the_shipped_crd),
        cmocka_unit_test(bad_input_is_refused_with_its_field),
        cmocka_unit_test(depth_and_size_are_bounded),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
