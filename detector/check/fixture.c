/* Checks a fixture pair against its expect.yaml, whose format docs/fixtures.md describes. */
#include "check/fixture.h"

#include "compare/patch.h"
#include "secrets/mask.h"

typedef struct {
    Pool *pool;
    CheckInput input;
    Part expectation;
    const json_t *desired;
    Masker masker;
    json_t *failures;
} Fixture;

static void fail(Fixture *fixture, const char *format, ...) PRINTF_LIKE(2);

static void fail(Fixture *fixture, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_list(fixture->pool, format, arguments);
    va_end(arguments);
    append(fixture->pool, fixture->failures, new_text(fixture->pool, text));
}

static specdrift_options read_options(Part expectation)
{
    Pool *pool = expectation.pool;
    part_allow_keys(expectation,
                    (const char *[]){"specdrift", "description", "needsUpdating", "verdict",
                                     "findings", "patch", "strict", "complete", "params", "waivers",
                                     "rewrites", NULL});
    if (dig(expectation.json, "specdrift"))
        part_format(expectation, 1);
    json_t *rules = pack(pool, "{si}", "specdrift", 1);
    put(pool, rules, "waivers", dig(expectation.json, "waivers"));
    put(pool, rules, "rewrites", dig(expectation.json, "rewrites"));
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    options.strict = part_flag(part_field(expectation, "strict"), true);
    options.complete = part_flag(part_field(expectation, "complete"), false);
    options.params = part_as_map(part_field(expectation, "params")).json;
    options.rules = rules;
    return options;
}

static const ReportBuilder *compare_with(const Fixture *fixture, const json_t *objects)
{
    CheckInput input = fixture->input;
    input.objects = objects;
    if (!fixture->desired)
        return check_resource(fixture->pool, &input);
    return compare_sets(fixture->pool,
                        &(SetInput){input.resource, fixture->desired, objects, input.options});
}

static const char *label_of(Pool *pool, Identity object)
{
    return format_text(pool, "%s/%s", object.kind, object.name);
}

/* A guard on the uid or the version would tie an expectation to one recording of the object. */
static json_t *without_version_guards(Pool *pool, const json_t *patch)
{
    static const char *const guarded[] = {"/metadata/uid", "/metadata/generation",
                                          "/metadata/resourceVersion", NULL};
    json_t *kept = patch ? new_array(pool) : NULL;
    const json_t *operation;
    EACH_ITEM (operation, patch)
        if (!is_one_of(text_at(operation, "path"), guarded))
            append(pool, kept, operation);
    return kept;
}

/* Converts a report to the form of an expect.yaml. */
static json_t *as_expectation(Pool *pool, const Report *report)
{
    json_t *findings = new_array(pool);
    json_t *patches = new_object(pool);
    const json_t *patch = NULL;
    EACH_IN (object, report->objects) {
        const char *label = label_of(pool, object->identity);
        EACH_IN (finding, object->findings)
            append(pool, findings,
                   pack(pool, "{ssssss}", "type", finding_words[finding->type], "path",
                        finding->path, "object", label));
        const json_t *own = without_version_guards(pool, object->patch);
        put(pool, patches, label, own);
        patch = own ? own : patch;
    }
    json_t *expectation = pack(pool, "{sbsssO}", "needsUpdating", report->needs_updating, "verdict",
                               verdict_words[report->verdict], "findings", findings);
    put(pool, expectation, "patch",
        json_object_size(patches) > 1 ? patches
        : patch                       ? patch
                                      : new_array(pool));
    return expectation;
}

static void check_verdict(Fixture *fixture, const Report *report)
{
    bool wanted = part_flag(part_required(fixture->expectation, "needsUpdating"), false);
    const char *stated = part_text(part_field(fixture->expectation, "verdict"));
    const char *verdict = verdict_words[report->verdict];
    const char *reason = report->reason;
    if (wanted != report->needs_updating)
        fail(fixture, "needsUpdating: expected %s, got %s", wanted ? "true" : "false",
             wanted ? "false" : "true");
    /* A pair in which nothing was compared must not pass by accident. */
    if (stated ? !same_text(stated, verdict)
               : report->verdict == VERDICT_UNCHECKED || report->verdict == VERDICT_BLOCKED)
        fail(fixture, "verdict: expected %s, got %s%s%s",
             stated   ? stated
             : wanted ? "drifted"
                      : "in-sync",
             verdict, reason ? ": " : "", reason ? reason : "");
}

static bool is_expected_finding(Part expected, const json_t *finding)
{
    Part path = part_field(expected, "path");
    const char *object = part_text(part_field(expected, "object"));
    const char *actual_text = dig_text(finding, "path");
    Path actual = {0};
    if (*actual_text)
        path_parse(expected.pool, actual_text, &actual);
    return same_text(part_required_text(expected, "type"), dig_text(finding, "type")) &&
           (!object || same_text(object, dig_text(finding, "object"))) &&
           path_equal(json_string_length(path.json) ? part_path(path) : (Path){0}, actual);
}

static void check_findings(Fixture *fixture, Part expected, const json_t *actual)
{
    bool *matched = NEW_ARRAY(fixture->pool, bool, json_array_size(actual));
    for (size_t i = 0; i < json_array_size(expected.json); i++) {
        Part finding = part_item(expected, i);
        part_allow_keys(finding, (const char *[]){"type", "path", "object", NULL});
        const char *type = part_required_text(finding, "type");
        const char *path = part_text(part_field(finding, "path"));
        size_t at = 0;
        while (at < json_array_size(actual) &&
               (matched[at] || !is_expected_finding(finding, json_array_get(actual, at))))
            at++;
        if (at < json_array_size(actual))
            matched[at] = true;
        else
            fail(fixture, "expected, but not found: %s %s", type, path ? path : "");
    }
    const json_t *finding;
    EACH_ITEM (finding, actual)
        if (!matched[finding_index])
            fail(fixture, "found, but not expected: %s %s in %s", dig_text(finding, "type"),
                 dig_text(finding, "path"), dig_text(finding, "object"));
}

/* Unlike report_object(), this tells an object with no namespace from one that has one. */
static const ReportObject *object_for(const Report *report, const json_t *live)
{
    Identity wanted = identity_of(live);
    EACH_IN (object, report->objects) {
        Identity own = object->identity;
        if (same_text(own.kind, wanted.kind) && same_text(own.name, wanted.name) &&
            (own.namespace == wanted.namespace || same_text(own.namespace, wanted.namespace)))
            return object;
    }
    return NULL;
}

static const char *shown(const Fixture *fixture, const json_t *patch)
{
    return patch ? encode_json(fixture->pool, mask_value(&fixture->masker, patch)) : "[]";
}

/* Patches agree if they have the same effect, so an expectation need not spell out the guards. */
static void check_patches(Fixture *fixture, Part expected, const Report *report)
{
    Pool *pool = fixture->pool;
    size_t used = 0;
    const json_t *live;
    EACH_ITEM (live, fixture->input.objects) {
        const ReportObject *object = object_for(report, live);
        if (!object)
            continue;
        const char *label = label_of(pool, object->identity);
        const json_t *actual = object->patch;
        const json_t *wanted = json_is_object(expected.json)
                                   ? part_as_list(part_field(expected, label)).json
                               : actual ? part_as_list(expected).json
                                        : NULL;
        used += wanted != NULL;
        if (!same_json(patch_apply(pool, live, wanted), patch_apply(pool, live, actual)))
            fail(fixture, "patch of %s: expected %s, got %s", label, shown(fixture, wanted),
                 shown(fixture, actual));
    }
    if (used < json_object_size(expected.json) || (!used && json_array_size(expected.json)))
        fail(fixture, "patch: expected %s, but it fits no object that has one",
             shown(fixture, expected.json));
}

static void check_convergence(Fixture *fixture, const Report *report)
{
    Pool *pool = fixture->pool;
    json_t *patched = new_array(pool);
    const json_t *live;
    EACH_ITEM (live, fixture->input.objects) {
        const ReportObject *object = object_for(report, live);
        const json_t *result = patch_apply(pool, live, object ? object->patch : NULL);
        if (!result)
            fail(fixture, "the patch of %s does not apply", label_of(pool, identity_of(live)));
        append(pool, patched, result);
    }
    const Report *later = &compare_with(fixture, patched)->report;
    EACH_IN (object, later->objects)
        if (object->patch)
            fail(fixture, "the patch does not converge: %s then needs %s",
                 label_of(pool, object->identity), shown(fixture, object->patch));
}

json_t *run_fixture(Pool *pool, const FixtureCall *call)
{
    Fixture fixture = {pool, call->input, part_root(pool, call->expectation, "the expectation"),
                       call->desired, .failures = new_array(pool)};
    specdrift_options options = read_options(fixture.expectation);
    fixture.input.options = &options;
    const ReportBuilder *builder = compare_with(&fixture, fixture.input.objects);
    fixture.masker = masker_new(pool, builder->context.secrets);
    json_t *actual = as_expectation(pool, &builder->report);
    Part findings = part_as_list(part_field(fixture.expectation, "findings"));
    Part patch = part_field(fixture.expectation, "patch");
    check_verdict(&fixture, &builder->report);
    if (findings.json)
        check_findings(&fixture, findings, dig(actual, "findings"));
    if (patch.json)
        check_patches(&fixture, json_is_object(patch.json) ? patch : part_as_list(patch),
                      &builder->report);
    check_convergence(&fixture, &builder->report);
    return pack(pool, "{sOsO}", "failures", fixture.failures, "actual", actual);
}

static json_t *fixture_job(Pool *pool, const void *call)
{
    return run_fixture(pool, call);
}

specdrift_status specdrift_fixture_run(json_t **out, const specdrift_spec *spec,
                                       const json_t *resource, const json_t *objects,
                                       const json_t *expectation, specdrift_error *error)
{
    return pool_run_json(out, fixture_job, &(FixtureCall){{spec, resource, objects}, expectation},
                         error);
}
