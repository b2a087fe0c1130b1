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
    if (!dig(problem, "patch"))
        return;
    json_t *target =
        json_pack("{sssssO}", "apiVersion", "", "kind", "crd", "name", dig(crd, "name"));
    fprintf(out, "    %-8s ", "patch");
    put_patch_command(out, "", name_in(target), dig(problem, "patch"));
    json_decref(target);
}

static void put_version(FILE *out, const json_t *crd, const json_t *version)
{
    const char *call = text_at(version, "statusWrite");
    put_line(out, "  %s: %s", text_at(version, "name"),
             same_text(call, "updateStatus") ? "write the status with UpdateStatus"
             : same_text(call, "update")     ? "write the status with Update"
                                             : "no call can store a status");
    const json_t *problem;
    EACH_ITEM (problem, dig(version, "problems"))
        put_problem(out, crd, problem);
}

static void put_paths(FILE *out, const char *lead, const json_t *paths)
{
    const json_t *path;
    EACH_ITEM (path, paths)
        put_line(out, "%s %s", lead, json_string_value(path));
}

static void put_prediction(FILE *out, const char *call, const json_t *write)
{
    const json_t *code = dig(write, "code");
    char *answer = code ? xprintf("%lld", json_integer_value(code)) : xstrdup("cannot tell");
    put_line(out, "  %-13s %s%s%s", call, answer, dig(write, "message") ? ": " : "",
             text_at(write, "message"));
    put_paths(out, "    loses", dig(write, "pruned"));
    free(answer);
}

void write_diagnosis(FILE *out, const void *report)
{
    const json_t *each;
    const json_t *version;
    EACH_ITEM (each, dig(report, "crds")) {
        put_line(out, "%s", text_at(each, "name"));
        EACH_ITEM (version, dig(each, "versions"))
            put_version(out, each, version);
    }
    EACH_ITEM (each, dig(report, "resources")) {
        char *label = label_of(name_in(each));
        put_line(out, "%s", label);
        put_prediction(out, "Update", dig(each, "update"));
        put_prediction(out, "UpdateStatus", dig(each, "updateStatus"));
        put_paths(out, "  The operator never sees", dig(each, "prunedSpec"));
        free(label);
    }
}
