/* Holds the code, severity, message and remedy of each problem that a CRD can have. */
#include "crd/problems.h"

#define HELM "Helm installs the CRDs in a chart's crds/ folder once and never upgrades them"
#define APPLY_SHIPPED "Apply the CRD that the operator ships (kubectl apply --server-side -f FILE)"
#define UPGRADE APPLY_SHIPPED ". " HELM "."
#define NOT_FOUND                                                                                  \
    "UpdateStatus (Status().Update) fails with 404 \"not found\" for an object that exists"

static const struct {
    const char *code, *severity, *message, *remedy;
} problems[] = {
    [PROBLEM_NO_SUBRESOURCE] =
        {"no-status-subresource", "warning",
         "{version} has no status subresource, so " NOT_FOUND ". Only Update can write the "
         "status here, and each change raises metadata.generation. If the operator logs that "
         "error, this CRD is probably older than the operator: " HELM ".",
         "If the operator calls UpdateStatus, apply the CRD of its release, or add "
         "\"subresources: {status: {}}\". If it calls Update, change the code and the CRD "
         "together: once the subresource is there, Update answers 200 and ignores the status."},
    [PROBLEM_OUTDATED_SUBRESOURCE] =
        {"no-status-subresource", "error",
         "{version} lacks the status subresource that the operator's own CRD has, so " NOT_FOUND
         ". Only Update can write the status here. The installed CRD is probably older than the "
         "operator: " HELM ".",
         APPLY_SHIPPED ", or add \"subresources: {status: {}}\"."},
    [PROBLEM_UNEXPECTED_SUBRESOURCE] =
        {"unexpected-status-subresource", "error",
         "{version} has a status subresource that the operator's own CRD lacks. An operator built "
         "for that CRD calls Update, which here answers 200 and ignores the status.",
         "Run the release of the operator that this CRD came with, which calls UpdateStatus, or "
         "apply the CRD that this release ships."},
    [PROBLEM_STATUS_PRUNED] =
        {"status-pruned", "error",
         "The schema of {version} has no \"status\" property, so the server answers a status "
         "write with 200 and silently prunes the whole status. The operator sees no error, and "
         "the status never appears.",
         "Declare \"status\" under the schema's properties: with its fields, or with "
         "\"x-kubernetes-preserve-unknown-fields: true\". If nothing writes a status to this "
         "kind, there is nothing to do."},
    [PROBLEM_STATUS_EMPTIED] =
        {"status-emptied", "error",
         "The schema of {version} declares no fields for {paths}, so the server answers 200, "
         "prunes every field written there and stores {}.",
         "Declare the fields, or set \"x-kubernetes-preserve-unknown-fields: true\" there. If a "
         "later release of the operator declares them, apply its CRD."},
    [PROBLEM_EMPTY_MAP] =
        {"empty-map", "info",
         "The schema of {version} declares no fields for {paths}, so the server stores {} there. "
         "That is right for a mere marker, and loses whatever else is written.",
         "If the operator writes fields there, declare them, or set "
         "\"x-kubernetes-preserve-unknown-fields: true\"."},
    [PROBLEM_REQUIRED_FIELD_PRUNED] =
        {"required-field-pruned", "error",
         "The schema of {version} requires {paths} without declaring it. The server prunes such a "
         "field and then refuses the write with 422 because the field is missing.",
         "Declare the field under \"properties\", or take it out of \"required\"."},
    [PROBLEM_STORAGE_PRUNES_STATUS] =
        {"storage-prunes-status", "error",
         "Objects are stored as {storage}, whose schema lacks {paths}. A write at {version} "
         "answers 200 and loses that, without even a warning.",
         "Declare the same in {storage}, or make {version} the storage version."},
    [PROBLEM_STORAGE_PRUNES_SPEC] =
        {"storage-prunes-spec", "warning",
         "Objects are stored as {storage}, whose schema lacks {paths}. What is set there at "
         "{version} is dropped without a warning, and never reaches the operator.",
         "Declare the same in {storage}, or make {version} the storage version."},
    [PROBLEM_VERSION_MISSING] =
        {"version-missing", "error",
         "The operator's own CRD serves {version} and the installed one does not, so every "
         "request at that version fails with 404.",
         UPGRADE},
    [PROBLEM_STATUS_FIELDS_MISSING] =
        {"status-fields-missing", "error",
         "{version} lacks {paths}, which the operator's own CRD has. The server answers 200 and "
         "prunes what the operator writes there.",
         UPGRADE},
    [PROBLEM_SPEC_FIELDS_MISSING] =
        {"spec-fields-missing", "error",
         "{version} lacks {paths}, which the operator's own CRD has. The server drops or refuses "
         "what a user sets there, so it never reaches the operator.",
         UPGRADE},
    [PROBLEM_VALUES_REFUSED] =
        {"values-refused", "error",
         "{version} has another type or a shorter enum for {paths} than the operator's own CRD, "
         "so a write that the operator takes for valid can fail with 422.",
         UPGRADE},
    [PROBLEM_NO_SCHEMA] = {"no-schema", "warning",
                           "{version} has no schema. A CRD that prunes needs one for each "
                           "version, so no server accepts this one.",
                           "Add schema.openAPIV3Schema to the version."},
    [PROBLEM_CONVERSION_WEBHOOK] =
        {"conversion-webhook", "info",
         "A webhook converts {version} to the storage version {storage}, so specdrift cannot tell "
         "what is stored.",
         "Write a status at {version} and read it back, or write at {storage}."},
    [PROBLEM_VALIDATION_RULES] =
        {"validation-rules", "info",
         "There are validation rules (CEL) on {paths}. specdrift does not evaluate them, so it "
         "cannot tell whether they refuse a status.",
         "Try the write with kubectl's --dry-run=server."},
    [PROBLEM_UNREADABLE_PATTERN] =
        {"unreadable-pattern", "info",
         "specdrift does not evaluate the pattern of {paths}, so it cannot tell whether that "
         "refuses a status.",
         "Try the write with kubectl's --dry-run=server."},
};

static const char *fill_placeholders(Pool *pool, const char *words, ProblemDetails details)
{
    const struct {
        const char *mark, *value;
    } placeholders[] = {
        {"{version}", details.version},
        {"{storage}", details.storage},
        {"{paths}", details.paths},
    };
    Text text = {.pool = pool};
    while (*words) {
        size_t i = 0;
        while (i < COUNT_OF(placeholders) && !starts_with(words, placeholders[i].mark))
            i++;
        if (i < COUNT_OF(placeholders)) {
            text_add(&text, placeholders[i].value);
            words += strlen(placeholders[i].mark);
        } else {
            text_add_bytes(&text, words++, 1);
        }
    }
    return text_string(&text);
}

json_t *crd_describe_problem(Pool *pool, Problem problem, ProblemDetails details)
{
    json_t *json = new_object(pool);
    put_text(pool, json, "code", problems[problem].code);
    put_text(pool, json, "severity", problems[problem].severity);
    put_text(pool, json, "message", fill_placeholders(pool, problems[problem].message, details));
    put_text(pool, json, "remedy", fill_placeholders(pool, problems[problem].remedy, details));
    return json;
}
