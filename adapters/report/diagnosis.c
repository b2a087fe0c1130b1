/* Writes the doctor command's findings about CRDs and status writes as text. */
#include "report/diagnosis.h"

#include "report/formats.h"
#include "report/kubectl.h"
#include "support/terminal.h"

static void put_problem(FILE *out, const json_t *crd, const json_t *problem)
{
    put_line(out, "    %-8s %s (%s)", text_at(problem, "severity"), text_at(problem, "message"),
             text_at(problem, "code"));
    put_line(out, "    %-8s %s", "remedy", text_at(problem, "remedy"));
    if (!json_at(problem, "patch"))
        return;
    json_t *target =
        json_pack("{sssssO}", "apiVersion", "", "kind", "crd", "name", json_at(crd, "name"));
    fprintf(out, "    %-8s ", "patch");
    put_patch_command(out, "", name_in(target), json_at(problem, "patch"));
    json_decref(target);
}

static void put_version(FILE *out, const json_t *crd, const json_t *version)
{
    const char *call = text_at(version, "statusWrite");
    put_line(out, "  %s: %s", text_at(version, "name"),
             equal(call, "updateStatus") ? "write the status with UpdateStatus"
             : equal(call, "update")     ? "write the status with Update"
                                         : "no call can store a status");
    size_t i;
    const json_t *problem;
    json_array_foreach (json_at(version, "problems"), i, problem)
        put_problem(out, crd, problem);
}

static void put_paths(FILE *out, const char *lead, const json_t *paths)
{
    size_t i;
    const json_t *path;
    json_array_foreach (paths, i, path)
        put_line(out, "%s %s", lead, json_string_value(path));
}

static void put_prediction(FILE *out, const char *call, const json_t *write)
{
    const json_t *code = json_at(write, "code");
    char *answer = code ? xprintf("%lld", json_integer_value(code)) : xstrdup("cannot tell");
    put_line(out, "  %-13s %s%s%s", call, answer, json_at(write, "message") ? ": " : "",
             text_at(write, "message"));
    put_paths(out, "    loses", json_at(write, "pruned"));
    free(answer);
}

void write_diagnosis(FILE *out, const void *report)
{
    size_t i;
    size_t j;
    const json_t *each;
    const json_t *version;
    json_array_foreach (json_at(report, "crds"), i, each) {
        put_line(out, "%s", text_at(each, "name"));
        json_array_foreach (json_at(each, "versions"), j, version)
            put_version(out, each, version);
    }
    json_array_foreach (json_at(report, "resources"), i, each) {
        char *label = label_of(name_in(each));
        put_line(out, "%s", label);
        put_prediction(out, "Update", json_at(each, "update"));
        put_prediction(out, "UpdateStatus", json_at(each, "updateStatus"));
        put_paths(out, "  The operator never sees", json_at(each, "prunedSpec"));
        free(label);
    }
}
