/* Implements specdrift_call(), which offers the library's functions through JSON text. */
#include "check/check.h"
#include "check/fixture.h"
#include "kinds/managers.h"

typedef struct {
    Pool *pool;
    const specdrift_spec *spec;
    const json_t *request;
    specdrift_options options;
} Request;

static const json_t *argument(const Request *request, const char *name)
{
    return field_of(request->request, name);
}

/*
 * The answer also holds each patch as text that is ready to send, because the caller's JSON encoder
 * may escape characters differently from the API server.
 */
static json_t *answer_with_report(const Request *request, const ReportBuilder *builder)
{
    Pool *pool = request->pool;
    const Report *report = &builder->report;
    json_t *answer = pack(pool, "{sOsb}", "report", report_to_json(pool, report, SHOW_ALL),
                          "lacksManagedFields", report->lacks_managed_fields);
    if (!report->needs_updating)
        return answer;
    json_t *bodies = new_array(pool);
    EACH_IN (object, report->objects)
        append(pool, bodies, new_text(pool, object->patch ? encode_json(pool, object->patch) : ""));
    put(pool, answer, "patchBodies", bodies);
    const json_t *secret;
    EACH_ITEM (secret, dig(request->request, "options.secrets"))
        put(pool, report->secrets, json_string_value(secret), json_true());
    put(pool, answer, "masked", report_to_json(pool, report, report->showing));
    return answer;
}

static specdrift_status call_check(json_t **out, const Request *request)
{
    CheckInput input = {request->spec, argument(request, "resource"), argument(request, "objects"),
                        &request->options};
    *out = json_incref(answer_with_report(request, check_resource(request->pool, &input)));
    return SPECDRIFT_OK;
}

static specdrift_status call_compare(json_t **out, const Request *request)
{
    CheckInput input = {NULL, argument(request, "desired"), argument(request, "live"),
                        &request->options};
    *out = json_incref(answer_with_report(request, compare_objects(request->pool, &input)));
    return SPECDRIFT_OK;
}

static specdrift_status call_compare_all(json_t **out, const Request *request)
{
    SetInput input = {argument(request, "owner"), argument(request, "desired"),
                      argument(request, "live"), &request->options};
    *out = json_incref(answer_with_report(request, compare_sets(request->pool, &input)));
    return SPECDRIFT_OK;
}

static specdrift_status call_needs(json_t **out, const Request *request)
{
    return specdrift_needs(out, request->spec, argument(request, "resource"), &request->options,
                           request->pool->error);
}

static specdrift_status call_render(json_t **out, const Request *request)
{
    return specdrift_render(out, request->spec, argument(request, "resource"),
                            argument(request, "objects"), json_is_true(argument(request, "masked")),
                            &request->options, request->pool->error);
}

static specdrift_status call_fixture_run(json_t **out, const Request *request)
{
    FixtureCall call = {
        {request->spec, argument(request, "resource"), argument(request, "objects")},
        argument(request, "expectation"),
        argument(request, "desired")};
    *out = json_incref(run_fixture(request->pool, &call));
    return SPECDRIFT_OK;
}

static specdrift_status call_health(json_t **out, const Request *request)
{
    if (!json_is_integer(argument(request, "now")))
        pool_fail(request->pool, "now: expected the time, in seconds since 1970");
    return specdrift_health(out, argument(request, "object"),
                            json_integer_value(argument(request, "now")), request->pool->error);
}

static specdrift_status call_crd_diagnose(json_t **out, const Request *request)
{
    return specdrift_crd_diagnose(out, argument(request, "crd"), argument(request, "shipped"),
                                  request->pool->error);
}

static specdrift_status call_status_predict(json_t **out, const Request *request)
{
    return specdrift_status_predict(out, argument(request, "crd"), argument(request, "resource"),
                                    request->pool->error);
}

static specdrift_status call_is_persons_tool(json_t **out, const Request *request)
{
    *out = json_boolean(is_persons_tool(json_string_value(argument(request, "manager"))));
    return SPECDRIFT_OK;
}

static const struct {
    const char *name;
    specdrift_status (*run)(json_t **out, const Request *request);
    const char *keys[6];
} calls[] = {
    {"check", call_check, {"call", "resource", "objects", "options"}},
    {"compare", call_compare, {"call", "desired", "live", "options"}},
    {"compareAll", call_compare_all, {"call", "owner", "desired", "live", "options"}},
    {"needs", call_needs, {"call", "resource", "options"}},
    {"render", call_render, {"call", "resource", "objects", "masked", "options"}},
    {"fixtureRun", call_fixture_run, {"call", "resource", "objects", "expectation", "desired"}},
    {"health", call_health, {"call", "object", "now"}},
    {"crdDiagnose", call_crd_diagnose, {"call", "crd", "shipped"}},
    {"statusPredict", call_status_predict, {"call", "crd", "resource"}},
    {"isPersonsTool", call_is_persons_tool, {"call", "manager"}},
};

static specdrift_options read_options(Part part)
{
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    if (!part.json)
        return options;
    part_allow_keys(
        part, (const char *[]){"strict", "complete", "unreadableKinds", "manager", "params",
                               "rules", "crds", "keepOverrides", "allowDataLoss", "hideValues",
                               "managers", "allowDataLossFor", "admitted", "createOnly",
                               "unavailable", "serverVersion", "audits", "secrets", NULL});
    part_as_text_list(part_field(part, "secrets"));
    options.strict = part_flag(part_field(part, "strict"), false);
    options.complete = part_flag(part_field(part, "complete"), false);
    options.unreadable_kinds = part_as_text_list(part_field(part, "unreadableKinds")).json;
    options.manager = part_text(part_field(part, "manager"));
    options.params = dig(part.json, "params");
    options.rules = dig(part.json, "rules");
    options.crds = dig(part.json, "crds");
    options.keep_overrides = part_flag(part_field(part, "keepOverrides"), false);
    options.allow_data_loss = part_flag(part_field(part, "allowDataLoss"), false);
    options.hide_values = part_flag(part_field(part, "hideValues"), false);
    options.audits = part_flag(part_field(part, "audits"), false);
    options.managers = part_as_text_list(part_field(part, "managers")).json;
    options.allow_data_loss_for = dig(part.json, "allowDataLossFor");
    options.admitted = dig(part.json, "admitted");
    options.create_only = dig(part.json, "createOnly");
    options.unavailable = dig(part.json, "unavailable");
    options.server_version = part_text(part_field(part, "serverVersion"));
    return options;
}

static const json_t *answer(Pool *pool, const specdrift_spec *spec, const char *text, size_t length)
{
    json_error_t problem;
    Part request = part_root(pool, parse_json(pool, text, length, &problem), "the request");
    if (!request.json)
        pool_fail(pool, "the request is not a JSON object: see line %d, column %d", problem.line,
                  problem.column);
    const char *name = part_required_text(request, "call");
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (!same_text(calls[i].name, name))
            continue;
        part_allow_keys(request, calls[i].keys);
        Request call = {pool, spec, request.json, read_options(part_field(request, "options"))};
        json_t *result = NULL;
        pool_require(pool, calls[i].run(&result, &call));
        return pool_keep(pool, result);
    }
    part_fail(part_field(request, "call"), "there is no call \"%s\"", name);
}

typedef struct {
    char **out;
    const specdrift_spec *spec;
    const char *request;
    size_t length;
    const json_t *json; /* The value to encode when there is no request. */
} TextCall;

static void text_job(Pool *pool, void *context)
{
    const TextCall *call = context;
    const char *text = encode_json(
        pool, call->request ? answer(pool, call->spec, call->request, call->length) : call->json);
    size_t size = strlen(text) + 1;
    char *copy = heap_alloc(size);
    if (!copy)
        pool_out_of_memory(pool);
    *call->out = memcpy(copy, text, size);
}

specdrift_status specdrift_call(char **out, const specdrift_spec *spec, const char *request,
                                size_t length, specdrift_error *error)
{
    *out = NULL;
    return pool_run(text_job, &(TextCall){out, spec, request ? request : "", request ? length : 0},
                    error);
}

specdrift_status specdrift_patch_encode(char **out, const json_t *patch, specdrift_error *error)
{
    *out = NULL;
    return pool_run(text_job, &(TextCall){.out = out, .json = patch}, error);
}

void specdrift_text_free(char *text)
{
    heap_free(text);
}

const char *specdrift_version(void)
{
    return SPECDRIFT_VERSION;
}
