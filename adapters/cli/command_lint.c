/* Implements the lint command, which checks a spec for mistakes. */
#include "catalog/spec_errors.h"
#include "cli/job.h"
#include "manifest/manifest.h"

#include <sys/stat.h>

/* Find the CRD for the spec's kind, or else take the first, so that lint reports the mismatch. */
static const json_t *find_crd(const json_t *crds, const specdrift_spec *spec)
{
    const char *kind = text_at(specdrift_spec_document(spec), "resource.kind");
    const json_t *crd;
    EACH_ITEM (crd, crds)
        if (same_text(text_at(crd, "spec.names.kind"), kind))
            return crd;
    return json_array_get(crds, 0);
}

static void locate_problems(json_t *problems, const char *file, bool is_built_in)
{
    json_t *problem;
    EACH_ITEM (problem, problems) {
        Position at = is_built_in
                          ? (Position){0}
                          : document_locate(file, (Position){0}, text_at(problem, "pointer"),
                                            (int)json_integer_value(dig(problem, "offset")));
        json_object_del(problem, "offset");
        json_object_set_new(problem, "file", json_of_text(file));
        json_object_set_new(problem, "line", json_integer(at.line));
        json_object_set_new(problem, "column", json_integer(at.column));
    }
}

static void write_problems(FILE *out, const void *report)
{
    const json_t *problems = dig(report, "problems");
    const json_t *problem;
    EACH_ITEM (problem, problems) {
        json_int_t line = json_integer_value(dig(problem, "line"));
        char *place = line ? xprintf("%lld:%lld", line, json_integer_value(dig(problem, "column")))
                           : xstrdup(text_at(problem, "pointer"));
        put_line(out, "%s:%s: %s: %s", text_at(problem, "file"), place,
                 text_at(problem, "severity"), text_at(problem, "message"));
        free(place);
    }
    if (json_array_size(problems) == 0)
        put_line(out, "No problems%s.",
                 json_is_true(dig(report, "checkedAgainstCrd")) ? ""
                                                                : "; --crd checks the paths too");
}

static json_t *find_problems(const specdrift_spec *spec, const Job *job, Failure *failure)
{
    json_t *problems = NULL;
    specdrift_error error;
    if (specdrift_spec_lint(&problems, spec, find_crd(job->catalog.crds, spec), &error))
        failed_in_file(failure, job->arguments->operands.items[0], (Position){0}, &error);
    return problems;
}

static int report_load_errors(const char *path)
{
    json_t *errors = spec_file_errors(path);
    const json_t *error;
    EACH_ITEM (error, errors)
        complain("%s", json_string_value(error));
    json_decref(errors);
    return EXIT_INCOMPLETE;
}

static int lint(Job *job)
{
    const char *name = job->arguments->operands.items[0];
    struct stat file;
    bool is_file = stat(name, &file) == 0 && !S_ISDIR(file.st_mode);
    const Operator *built_in = is_file ? NULL : catalog_named(&job->catalog, name);
    Failure failure;
    specdrift_spec *loaded = built_in ? NULL : spec_load_file(name, &failure);
    const specdrift_spec *spec = built_in ? built_in->spec : loaded;
    if (!spec && is_file && S_ISREG(file.st_mode))
        return report_load_errors(name);
    json_t *problems = spec ? find_problems(spec, job, &failure) : NULL;
    specdrift_spec_free(loaded);
    if (!problems) {
        complain("%s", failure.message);
        return EXIT_INCOMPLETE;
    }
    locate_problems(problems, name, built_in);
    json_t *report =
        json_pack("{sosb}", "problems", problems, "checkedAgainstCrd", job->catalog.crds != NULL);
    int status = job_conclude_with(job, report, write_problems, json_array_size(problems));
    json_decref(report);
    return status;
}

int run_lint(const Arguments *arguments)
{
    return run_job(arguments, lint);
}
