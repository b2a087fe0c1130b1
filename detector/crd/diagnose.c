/* Decides which problems each version of a CRD has. */
#include "crd/problems.h"
#include "crd/schema_faults.h"

typedef struct {
    const json_t *crd;
    const json_t *shipped;
} Question;

/* One version under examination. */
typedef struct {
    Pool *pool;
    const Crd *crd;
    const CrdVersion *version;
    const CrdVersion *shipped; /* The same version in the operator's own CRD, or NULL. */
    json_t *problems;
} Examination;

/* A patch reaches its version by index, so it first makes sure of the name there. */
static json_t *guarded_patch(Pool *pool, const CrdVersion *target, const json_t *operations)
{
    json_t *patch = new_array(pool);
    if (target->pointer)
        append(pool, patch,
               pack(pool, "{ss ss sO}", "op", "test", "path",
                    pointer_to_key(pool, target->pointer, "name"), "value",
                    new_text(pool, target->name)));
    const json_t *operation;
    const json_t *previous = NULL;
    EACH_ITEM (operation, operations) {
        if (!same_json(operation, previous))
            append(pool, patch, operation);
        previous = operation;
    }
    return patch;
}

static json_t *report(const Examination *exam, Problem problem, const char *paths)
{
    ProblemDetails details = {exam->version->name, exam->crd->storage->name, paths};
    json_t *json = crd_describe_problem(exam->pool, problem, details);
    append(exam->pool, exam->problems, json);
    return json;
}

static void report_with_patch(const Examination *exam, Problem problem, const json_t *operation)
{
    Pool *pool = exam->pool;
    json_t *json = report(exam, problem, "");
    if (operation)
        put(pool, json, "patch", guarded_patch(pool, exam->version, pack(pool, "[O]", operation)));
}

static void report_spots(const Examination *exam, Problem problem, const FaultyFields *fields,
                         const CrdVersion *target)
{
    if (fields->count == 0)
        return;
    json_t *json = report(exam, problem, crd_list_faulty_fields(exam->pool, fields));
    if (!fields->unmendable)
        put(exam->pool, json, "patch", guarded_patch(exam->pool, target, fields->operations));
}

static bool drops_status(const CrdVersion *version)
{
    return schema_field(version->node, "status").dropped;
}

/* The server allows few keywords at the root beside the subresource, and creates with no status. */
static bool can_take_subresource(const json_t *schema)
{
    static const char *const obstacles[] = {
        "allOf",         "anyOf",         "oneOf",          "not",
        "enum",          "default",       "nullable",       "x-kubernetes-map-type",
        "minProperties", "maxProperties", EMBEDDED_RESOURCE};
    for (size_t i = 0; i < COUNT_OF(obstacles); i++)
        if (field_of(schema, obstacles[i]))
            return false;
    return !has_text_item(field_of(schema, "required"), "status");
}

static const json_t *add_subresource(Pool *pool, const CrdVersion *version)
{
    if (!can_take_subresource(version->schema))
        return NULL;
    if (!version->subresources)
        return crd_add_operation(pool, version->subresources_pointer,
                                 pack(pool, "{s{}}", "status"));
    return crd_add_operation(pool, pointer_to_key(pool, version->subresources_pointer, "status"),
                             new_object(pool));
}

static void examine_subresource(const Examination *exam)
{
    bool installed = exam->version->has_status_subresource;
    if (exam->shipped ? exam->shipped->has_status_subresource == installed : installed)
        return;
    if (installed)
        report(exam, PROBLEM_UNEXPECTED_SUBRESOURCE, "");
    else
        report_with_patch(exam,
                          exam->shipped ? PROBLEM_OUTDATED_SUBRESOURCE : PROBLEM_NO_SUBRESOURCE,
                          add_subresource(exam->pool, exam->version));
}

static const json_t *declare_status(const Examination *exam)
{
    Pool *pool = exam->pool;
    const json_t *schema = exam->shipped ? dig(exam->shipped->schema, "properties.status") : NULL;
    const char *pointer = pointer_to_key(pool, exam->version->schema_pointer, "properties");
    if (!schema)
        schema = pack(pool, "{ss sb}", "type", "object", PRESERVE_UNKNOWN_FIELDS, true);
    if (!field_of(exam->version->schema, "properties"))
        return crd_add_operation(pool, pointer, pack(pool, "{sO}", "status", schema));
    return crd_add_operation(pool, pointer_to_key(pool, pointer, "status"), schema);
}

static void examine_status_schema(const Examination *exam)
{
    const CrdVersion *version = exam->version;
    bool statusless_by_design =
        exam->shipped && drops_status(exam->shipped) && !exam->shipped->has_status_subresource;
    if (version->lacks_schema)
        report(exam, PROBLEM_NO_SCHEMA, "");
    if (drops_status(version) && !statusless_by_design)
        report_with_patch(exam, PROBLEM_STATUS_PRUNED, declare_status(exam));
    StatusFaults faults = crd_find_status_faults(exam->pool, version);
    report_spots(exam, PROBLEM_STATUS_EMPTIED, &faults.emptied, version);
    report_spots(exam, PROBLEM_EMPTY_MAP, &faults.markers, version);
    report_spots(exam, PROBLEM_REQUIRED_FIELD_PRUNED, &faults.unsatisfiable, version);
    report_spots(exam, PROBLEM_VALIDATION_RULES, &faults.rules, version);
    report_spots(exam, PROBLEM_UNREADABLE_PATTERN, &faults.patterns, version);
}

static void examine_storage(const Examination *exam)
{
    const CrdVersion *storage = exam->crd->storage;
    if (crd_needs_webhook(exam->crd, exam->version)) {
        report(exam, PROBLEM_CONVERSION_WEBHOOK, "");
    } else if (exam->version != storage) {
        Gaps gaps = crd_find_gaps(exam->pool, exam->version, storage);
        report_spots(exam, PROBLEM_STORAGE_PRUNES_STATUS, &gaps.dropped_status, storage);
        report_spots(exam, PROBLEM_STORAGE_PRUNES_SPEC, &gaps.dropped_spec, storage);
    }
}

static void examine_against_shipped(const Examination *exam)
{
    Gaps gaps = crd_find_gaps(exam->pool, exam->shipped, exam->version);
    if (!drops_status(exam->version))
        report_spots(exam, PROBLEM_STATUS_FIELDS_MISSING, &gaps.dropped_status, exam->version);
    report_spots(exam, PROBLEM_SPEC_FIELDS_MISSING, &gaps.dropped_spec, exam->version);
    report_spots(exam, PROBLEM_VALUES_REFUSED, &gaps.refused, exam->version);
}

/* The call that gets a status into storage. */
static const char *status_write(const Crd *crd, const CrdVersion *version)
{
    if (!version->served || drops_status(version) ||
        (!crd_needs_webhook(crd, version) && drops_status(crd->storage)))
        return "none";
    return version->has_status_subresource ? "updateStatus" : "update";
}

static json_t *diagnose_version(Pool *pool, const Crd *crd, const CrdVersion *version,
                                const CrdVersion *shipped)
{
    Examination exam = {pool, crd, version, shipped && shipped->served ? shipped : NULL,
                        new_array(pool)};
    if (version->served) {
        examine_subresource(&exam);
        examine_status_schema(&exam);
        examine_storage(&exam);
        if (exam.shipped)
            examine_against_shipped(&exam);
    } else if (exam.shipped) {
        report(&exam, PROBLEM_VERSION_MISSING, "");
    }
    return pack(pool, "{sO ss sO}", "name", new_text(pool, version->name), "statusWrite",
                status_write(crd, version), "problems", exam.problems);
}

static json_t *diagnose(Pool *pool, const void *context)
{
    const Question *question = context;
    Crd crd = crd_read(pool, question->crd, "CRD");
    Crd shipped = question->shipped ? crd_read(pool, question->shipped, "shipped CRD") : (Crd){0};
    if (shipped.name && !same_text(shipped.name, crd.name))
        pool_fail_at(pool, "/metadata/name", -1, "metadata.name: the shipped CRD is %s, not %s",
                     shipped.name, crd.name);
    json_t *versions = new_array(pool);
    for (size_t i = 0; i < crd.count; i++)
        append(pool, versions,
               diagnose_version(pool, &crd, &crd.versions[i],
                                crd_version(&shipped, crd.versions[i].name)));
    for (size_t i = 0; i < shipped.count; i++) {
        const CrdVersion *expected = &shipped.versions[i];
        if (expected->served && !crd_version(&crd, expected->name))
            append(pool, versions,
                   diagnose_version(pool, &crd, &(CrdVersion){expected->name}, expected));
    }
    return pack(pool, "{sO sO}", "name", new_text(pool, crd.name), "versions", versions);
}

specdrift_status specdrift_crd_diagnose(json_t **out, const json_t *crd, const json_t *shipped,
                                        specdrift_error *error)
{
    return pool_run_json(out, diagnose, &(Question){crd, shipped}, error);
}
