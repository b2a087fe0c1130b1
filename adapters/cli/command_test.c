/* Implements the test command, which runs fixtures and can update their expectations. */
#include "cli/job.h"
#include "fixtures/fixtures.h"
#include "manifest/fault.h"
#include "manifest/source.h"
#include "report/junit.h"

/* An expect.yaml that --update rewrites. Its comment lines and its settings are kept. */
typedef struct {
    Buffer comments;
    json_t *document;
} Expectation;

static void write_expectation(FILE *out, const void *context)
{
    const Expectation *expectation = context;
    fputs(expectation->comments.length ? expectation->comments.bytes : "", out);
    document_write(out, expectation->document);
}

static Buffer comments_in(const char *path)
{
    Buffer comments = {0};
    Source source = {.file = fopen(path, "rbe")};
    if (!source.file)
        return comments;
    Slice whole = source_peek(&source, MAX_OBJECT_SIZE);
    char *text = xstrndup(whole.length ? whole.bytes : "", whole.length);
    char *rest = text;
    for (const char *line; (line = strsep(&rest, "\r\n"));)
        if (line[0] == '#')
            buffer_printf(&comments, "%s\n", line);
    free(text);
    source_free(&source);
    fclose(source.file);
    return comments;
}

static bool update_expectation(const char *folder, const json_t *outcome)
{
    char *path = xprintf("%s/expect.yaml", folder);
    Expectation expectation = {comments_in(path), dig(outcome, "expected")};
    json_t *actual = dig(outcome, "actual");
    const char *verdict = text_at(actual, "verdict");
    bool is_implied = same_text(verdict, "drifted") || same_text(verdict, "in-sync");
    if (is_implied && !dig(expectation.document, "verdict"))
        json_object_del(actual, "verdict");
    json_object_update(expectation.document, actual);
    bool ok = write_output(path, false, write_expectation, &expectation);
    buffer_free(&expectation.comments);
    free(path);
    return ok;
}

/* A pair in which nothing was compared proves nothing, so that is never recorded as expected. */
static bool needs_update(const json_t *outcome)
{
    return outcome && !same_text(text_at(outcome, "actual.verdict"), "unchecked") &&
           (json_array_size(dig(outcome, "failures")) || !dig(outcome, "expected.needsUpdating"));
}

/* A failure starts with its subject. Only those listed here go on with no value. */
static void hide_values_in(json_t *failures)
{
    static const char *const plain[] = {"needsUpdating", "expected, but not found",
                                        "found, but not expected"};
    json_t *failure;
    EACH_ITEM (failure, failures) {
        char *subject =
            xstrndup(json_string_value(failure), strcspn(json_string_value(failure), ":"));
        if (!has_word((Words){(const char **)plain, COUNT_OF(plain)}, subject))
            json_string_set(failure, subject);
        free(subject);
    }
}

static json_t *run_one(Job *job, const char *folder)
{
    Failure failure;
    json_t *outcome = fixture_run(&job->catalog, folder, job->arguments->update, &failure);
    bool updated = job->arguments->update && needs_update(outcome);
    if (updated) {
        failed(&failure, "%s: its expect.yaml was not updated", folder);
        bool written = update_expectation(folder, outcome);
        json_decref(outcome);
        outcome = written ? fixture_run(&job->catalog, folder, false, &failure) : NULL;
    }
    if (!outcome)
        results_add_error(&job->results, "%s", failure.message);
    if (job->arguments->hide_values)
        hide_values_in(dig(outcome, "failures"));
    json_t *failures = outcome ? json_incref(dig(outcome, "failures"))
                               : json_pack("[o]", json_of_text(failure.message));
    const char *result = !outcome                    ? "error"
                         : json_array_size(failures) ? "failed"
                         : updated                   ? "updated"
                                                     : "passed";
    json_decref(outcome);
    return json_pack("{sossso}", "path", json_of_text(folder), "result", result, "failures",
                     failures);
}

static size_t count_results(const json_t *report, const char *result)
{
    size_t count = 0;
    const json_t *fixture;
    EACH_ITEM (fixture, dig(report, "fixtures"))
        count += same_text(text_at(fixture, "result"), result);
    return count;
}

static void write_outcomes(FILE *out, const json_t *report, bool all)
{
    const json_t *fixture;
    const json_t *failure;
    EACH_ITEM (fixture, dig(report, "fixtures")) {
        if (all || !same_text(text_at(fixture, "result"), "passed"))
            put_line(out, "%-8s %s", text_at(fixture, "result"), text_at(fixture, "path"));
        EACH_ITEM (failure, dig(fixture, "failures"))
            put_line(out, "  %s", json_string_value(failure));
    }
    put_line(out, "%zu passed, %zu failed",
             count_results(report, "passed") + count_results(report, "updated"),
             count_results(report, "failed") + count_results(report, "error"));
}

static void write_briefly(FILE *out, const void *report)
{
    write_outcomes(out, report, false);
}

static void write_fully(FILE *out, const void *report)
{
    write_outcomes(out, report, true);
}

static void write_as_junit(FILE *out, const void *report)
{
    junit_begin(out, "specdrift test",
                (JunitCounts){json_array_size(dig(report, "fixtures")),
                              count_results(report, "failed"), count_results(report, "error")});
    const json_t *fixture;
    const json_t *failure;
    EACH_ITEM (fixture, dig(report, "fixtures")) {
        const json_t *failures = dig(fixture, "failures");
        Buffer detail = {0};
        EACH_ITEM (failure, failures)
            buffer_printf(&detail, "%s\n", json_string_value(failure));
        const char *element = same_text(text_at(fixture, "result"), "error") ? "error" : "failure";
        junit_case(out,
                   (JunitCase){"fixtures", text_at(fixture, "path"), detail.length ? element : NULL,
                               json_string_value(json_array_get(failures, 0)), detail.bytes});
        buffer_free(&detail);
    }
    junit_end(out);
}

static int test(Job *job)
{
    const Arguments *arguments = job->arguments;
    json_t *folders = json_array();
    for (size_t i = 0; i < arguments->operands.count; i++) {
        const char *path = arguments->operands.items[i];
        size_t before = json_array_size(folders);
        Failure failure;
        if (!fixtures_find(path, folders, &failure))
            results_add_error(&job->results, "%s", failure.message);
        else if (json_array_size(folders) == before)
            results_add_error(&job->results,
                              "%s: no folder here has a resource.yaml, live.yaml or expect.yaml",
                              path);
    }
    json_t *report = json_pack("{s[]}", "fixtures");
    size_t i;
    const json_t *folder;
    json_array_foreach (folders, i, folder)
        json_array_append_new(dig(report, "fixtures"), run_one(job, json_string_value(folder)));
    Writer write = same_text(arguments->output, "junit") ? write_as_junit
                   : arguments->verbose                  ? write_fully
                                                         : write_briefly;
    int status = job_conclude_with(job, report, write, count_results(report, "failed"));
    json_decref(report);
    json_decref(folders);
    return status;
}

int run_test(const Arguments *arguments)
{
    return run_job(arguments, test);
}
