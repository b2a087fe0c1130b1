/* Implements the lint command, which checks a spec for mistakes. */
#include "cli/job.h"
#include "manifest/manifest.h"

#include <sys/stat.h>

/*
 * Load the CRD for the spec's kind. If the file has none, take its first CRD, so that lint reports
 * the mismatch.
 */
static json_t *load_crd(const char *path, const specdrift_spec *spec, Failure *failure)
{
    json_t *objects = manifest_load(path, failure);
    json_t *found = NULL;
    size_t i;
    json_t *object;
    json_array_foreach (objects, i, object)
        if (equal(text_at(object, "kind"), "CustomResourceDefinition") &&
            (!found || equal(text_at(object, "spec.names.kind"),
                             text_at(specdrift_spec_document(spec), "resource.kind"))))
            found = object;
    if (objects && !found)
        failed(failure, "%s: it holds no CustomResourceDefinition", path);
    json_incref(found);
    json_decref(objects);
    return found;
}

static void locate_problems(json_t *problems, const char *file, bool is_built_in)
{
    size_t i;
    json_t *problem;
    json_array_foreach (problems, i, problem) {
        Position at = is_built_in
                          ? (Position){0}
                          : document_locate(file, (Position){0}, text_at(problem, "pointer"),
                                            (int)json_integer_value(json_at(problem, "offset")));
        json_object_del(problem, "offset");
        json_object_set_new(problem, "file", json_of_text(file));
        json_object_set_new(problem, "line", json_integer(at.line));
        json_object_set_new(problem, "column", json_integer(at.column));
    }
}

static void write_problems(FILE *out, const void *report)
{
    const json_t *problems = json_at(report, "problems");
    size_t i;
    const json_t *problem;
    json_array_foreach (problems, i, problem) {
        json_int_t line = json_integer_value(json_at(problem, "line"));
        char *place =
            line ? xprintf("%lld:%lld", line, json_integer_value(json_at(problem, "column")))
                 : xstrdup(text_at(problem, "pointer"));
        put_line(out, "%s:%s: %s: %s", text_at(problem, "file"), place,
                 text_at(problem, "severity"), text_at(problem, "message"));
        free(place);
    }
    if (json_array_size(problems) == 0)
        put_line(out, "No problems%s.",
                 json_is_true(json_at(report, "checkedAgainstCrd"))
                     ? ""
                     : "; --crd checks the paths too");
}

static json_t *find_problems(const specdrift_spec *spec, const Arguments *arguments,
                             Failure *failure)
{
    json_t *crd = arguments->crd ? load_crd(arguments->crd, spec, failure) : NULL;
    json_t *problems = NULL;
    specdrift_error error;
    if ((crd || !arguments->crd) && specdrift_spec_lint(&problems, spec, crd, &error))
        failed_in_file(failure, arguments->operands.items[0], (Position){0}, &error);
    json_decref(crd);
    return problems;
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
    json_t *problems = spec ? find_problems(spec, job->arguments, &failure) : NULL;
    specdrift_spec_free(loaded);
    if (!problems) {
        complain("%s", failure.message);
        return EXIT_INCOMPLETE;
    }
    locate_problems(problems, name, built_in);
    json_t *report =
        json_pack("{sosb}", "problems", problems, "checkedAgainstCrd", job->arguments->crd != NULL);
    int status = job_conclude_with(job, report, write_problems, json_array_size(problems));
    json_decref(report);
    return status;
}

int run_lint(const Arguments *arguments)
{
    return run_job(arguments, lint);
}
