/* Decides which problems each version of a CRD has, and attaches the patches that fix them. */
#include "crd/problems.h"
#include "crd/schema_faults.h"

typedef struct {
    const json_t *crd;
    const json_t *shipped;
} Arguments;

/* The version that is being diagnosed, and the problems found in it so far. */
typedef struct {
    Pool *pool;
    const Crd *crd;
    const CrdVersion *version;
    const CrdVersion *shipped; /* The same version in the operator's own CRD, or NULL. */
    json_t *problems;
    bool is_without_status; /* Nothing suggests that a status is ever written. */
} Diagnosis;

/* A patch addresses its version by index, so it begins by testing that version's name. */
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

static json_t *report(const Diagnosis *diagnosis, Problem problem, const char *paths)
{
    ProblemDetails details = {diagnosis->version->name, diagnosis->crd->storage->name, paths};
    json_t *json = crd_describe_problem(diagnosis->pool, problem, details);
    append(diagnosis->pool, diagnosis->problems, json);
    return json;
}

static void report_with_patch(const Diagnosis *diagnosis, Problem problem, const json_t *operation)
{
    Pool *pool = diagnosis->pool;
    json_t *json = report(diagnosis, problem, "");
    if (operation)
        put(pool, json, "patch",
            guarded_patch(pool, diagnosis->version, pack(pool, "[O]", operation)));
}

static void report_fields(const Diagnosis *diagnosis, Problem problem, const FaultyFields *fields,
                          const CrdVersion *target)
{
    if (fields->count == 0)
        return;
    json_t *json = report(diagnosis, problem, crd_list_faulty_fields(diagnosis->pool, fields));
    if (!fields->unfixable)
        put(diagnosis->pool, json, "patch",
            guarded_patch(diagnosis->pool, target, fields->operations));
}

static bool drops_status(const CrdVersion *version)
{
    return schema_field(version->node, "status").dropped;
}

static bool expects_status(const CrdVersion *version)
{
    return version->has_status_subresource || !drops_status(version) ||
           has_text_item(field_of(version->schema, "required"), "status");
}

/* A kind that only holds settings has no status in any version, and that is no fault. */
static bool has_no_status(const Crd *crd)
{
    for (size_t i = 0; i < crd->count; i++)
        if (expects_status(&crd->versions[i]))
            return false;
    return true;
}

/*
 * Whether the status subresource can be added safely. With it, the server forbids these keywords at
 * the schema's root. It also drops the status on create, so a required status would make every
 * create fail.
 */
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

static void check_subresource(const Diagnosis *diagnosis)
{
    bool installed = diagnosis->version->has_status_subresource;
    if (diagnosis->shipped ? diagnosis->shipped->has_status_subresource == installed : installed)
        return;
    if (installed)
        report(diagnosis, PROBLEM_UNEXPECTED_SUBRESOURCE, "");
    else
        report_with_patch(
            diagnosis, diagnosis->shipped ? PROBLEM_OUTDATED_SUBRESOURCE : PROBLEM_NO_SUBRESOURCE,
            add_subresource(diagnosis->pool, diagnosis->version));
}

static const json_t *declare_status(const Diagnosis *diagnosis)
{
    Pool *pool = diagnosis->pool;
    const json_t *schema =
        diagnosis->shipped ? dig(diagnosis->shipped->schema, "properties.status") : NULL;
    const char *pointer = pointer_to_key(pool, diagnosis->version->schema_pointer, "properties");
    if (!schema)
        schema = pack(pool, "{ss sb}", "type", "object", PRESERVE_UNKNOWN_FIELDS, true);
    if (!field_of(diagnosis->version->schema, "properties"))
        return crd_add_operation(pool, pointer, pack(pool, "{sO}", "status", schema));
    return crd_add_operation(pool, pointer_to_key(pool, pointer, "status"), schema);
}

static void check_status_schema(const Diagnosis *diagnosis)
{
    const CrdVersion *version = diagnosis->version;
    bool statusless_by_design = diagnosis->shipped && !expects_status(diagnosis->shipped);
    if (version->lacks_schema)
        report(diagnosis, PROBLEM_NO_SCHEMA, "");
    if (drops_status(version) && !statusless_by_design)
        report_with_patch(diagnosis, PROBLEM_STATUS_PRUNED, declare_status(diagnosis));
    StatusFaults faults = crd_find_status_faults(diagnosis->pool, version);
    report_fields(diagnosis, PROBLEM_STATUS_EMPTIED, &faults.emptied, version);
    report_fields(diagnosis, PROBLEM_EMPTY_MAP, &faults.markers, version);
    report_fields(diagnosis, PROBLEM_REQUIRED_FIELD_PRUNED, &faults.unsatisfiable, version);
    report_fields(diagnosis, PROBLEM_VALIDATION_RULES, &faults.rules, version);
    report_fields(diagnosis, PROBLEM_UNREADABLE_PATTERN, &faults.patterns, version);
}

static void check_storage(const Diagnosis *diagnosis)
{
    const CrdVersion *storage = diagnosis->crd->storage;
    if (crd_needs_webhook(diagnosis->crd, diagnosis->version)) {
        if (!diagnosis->is_without_status)
            report(diagnosis, PROBLEM_CONVERSION_WEBHOOK, "");
    } else if (diagnosis->version != storage) {
        Gaps gaps = crd_find_gaps(diagnosis->pool, diagnosis->version, storage);
        report_fields(diagnosis, PROBLEM_STORAGE_PRUNES_STATUS, &gaps.dropped_status, storage);
        report_fields(diagnosis, PROBLEM_STORAGE_PRUNES_SPEC, &gaps.dropped_spec, storage);
    }
}

static void check_against_shipped(const Diagnosis *diagnosis)
{
    Gaps gaps = crd_find_gaps(diagnosis->pool, diagnosis->shipped, diagnosis->version);
    if (!drops_status(diagnosis->version))
        report_fields(diagnosis, PROBLEM_STATUS_FIELDS_MISSING, &gaps.dropped_status,
                      diagnosis->version);
    report_fields(diagnosis, PROBLEM_SPEC_FIELDS_MISSING, &gaps.dropped_spec, diagnosis->version);
    report_fields(diagnosis, PROBLEM_VALUES_REFUSED, &gaps.refused, diagnosis->version);
}

/* Which client call stores a status at this version: "updateStatus", "update" or "none". */
static const char *status_write(const Crd *crd, const CrdVersion *version)
{
    if (!version->served || drops_status(version) ||
        (!crd_needs_webhook(crd, version) && drops_status(crd->storage)))
        return "none";
    return version->has_status_subresource ? "updateStatus" : "update";
}

static json_t *diagnose_version(Pool *pool, const Crd *crd, const CrdVersion *version,
                                const CrdVersion *shipped, bool is_without_status)
{
    Diagnosis diagnosis = {pool, crd, version, shipped && shipped->served ? shipped : NULL,
                           new_array(pool)};
    diagnosis.is_without_status =
        is_without_status && !(diagnosis.shipped && expects_status(shipped));
    if (version->served) {
        if (!diagnosis.is_without_status) {
            check_subresource(&diagnosis);
            check_status_schema(&diagnosis);
        }
        check_storage(&diagnosis);
        if (diagnosis.shipped)
            check_against_shipped(&diagnosis);
    } else if (diagnosis.shipped) {
        report(&diagnosis, PROBLEM_VERSION_MISSING, "");
    }
    return pack(pool, "{sO ss sO}", "name", new_text(pool, version->name), "statusWrite",
                status_write(crd, version), "problems", diagnosis.problems);
}

static json_t *diagnose(Pool *pool, const void *context)
{
    const Arguments *arguments = context;
    Crd crd = crd_read(pool, arguments->crd, "CRD");
    Crd shipped = arguments->shipped ? crd_read(pool, arguments->shipped, "shipped CRD") : (Crd){0};
    if (shipped.name && !same_text(shipped.name, crd.name))
        pool_fail_at(pool, "/metadata/name", -1, "metadata.name: the shipped CRD is %s, not %s",
                     shipped.name, crd.name);
    json_t *versions = new_array(pool);
    bool is_without_status = has_no_status(&crd);
    for (size_t i = 0; i < crd.count; i++)
        append(pool, versions,
               diagnose_version(pool, &crd, &crd.versions[i],
                                crd_version(&shipped, crd.versions[i].name), is_without_status));
    for (size_t i = 0; i < shipped.count; i++) {
        const CrdVersion *expected = &shipped.versions[i];
        if (expected->served && !crd_version(&crd, expected->name))
            append(pool, versions,
                   diagnose_version(pool, &crd, &(CrdVersion){expected->name}, expected, false));
    }
    return pack(pool, "{sO sO}", "name", new_text(pool, crd.name), "versions", versions);
}

specdrift_status specdrift_crd_diagnose(json_t **out, const json_t *crd, const json_t *shipped,
                                        specdrift_error *error)
{
    return pool_run_json(out, diagnose, &(Arguments){crd, shipped}, error);
}
