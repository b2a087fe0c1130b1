/* Implements the probe command, which finds the edits that an operator gets wrong. */
#include "cli/no_spec.h"
#include "manifest/manifest.h"
#include "probe/probe.h"
#include "report/probe_report.h"
#include "report/probe_setting.h"

enum { DEFAULT_BUDGET_SECONDS = 600, DEFAULT_COMBINATIONS = 200, MOST_COMBINATIONS = 10000 };

static bool read_combinations(const char *text, size_t *count, Failure *failure)
{
    *count = text ? strtoul(text, NULL, 10) : DEFAULT_COMBINATIONS;
    return !text || (!text[strspn(text, "0123456789")] && *count <= MOST_COMBINATIONS) ||
           failed(failure, "--combinations takes a number from 0 to %d, not \"%s\"",
                  MOST_COMBINATIONS, text);
}

static void warn_of_unset_params(const Operator *operator_)
{
    const char *name;
    const json_t *description;
    json_object_foreach (dig(operator_->document, "params"), name, description)
        if (!json_object_get(operator_->params, name))
            complain("warning: without --set %s.%s=VALUE, what that param decides is not verified",
                     operator_->name, name);
}

static bool read_spec_flags(const Job *job, ProbeOptions *settings, Failure *failure)
{
    const Arguments *arguments = job->arguments;
    const Catalog *catalog = &job->catalog;
    if (!arguments->specs.count)
        return !arguments->combinations || failed(failure, "--combinations needs --spec");
    if (arguments->specs.count > 1)
        return failed(failure, "probe verifies one --spec at a time");
    /* A spec from a file is the catalog's last. */
    const Operator *named = catalog_named(catalog, arguments->specs.items[0]);
    settings->verified = named ? named : &catalog->operators[catalog->count - 1];
    warn_of_unset_params(settings->verified);
    return read_combinations(arguments->combinations, &settings->combinations, failure);
}

static bool load_samples(Words files, json_t *samples, Failure *failure)
{
    for (size_t i = 0; i < files.count; i++) {
        json_t *objects = manifest_load(files.items[i], failure);
        if (!objects)
            return false;
        json_array_extend(samples, objects);
        json_decref(objects);
    }
    return true;
}

/* Why a run that found no fault is still no pass, or NULL. */
static const char *why_incomplete(const json_t *report)
{
    if (!json_is_true(dig(report, "summary.finished")))
        return "the budget ran out before every field had all its rounds";
    if (dig(report, "sample.lacks"))
        return "the server lacks a kind that the operator needs";
    if (json_is_true(dig(report, "sample.stuck")))
        return "the operator is held up before it makes any workload";
    if (json_integer_value(dig(report, "summary.judgedEdits")) ||
        json_integer_value(dig(report, "verification.audited")))
        return NULL;
    return "no edit could be judged";
}

static void write_text_report(FILE *out, const void *report)
{
    write_probe_sample(out, report);
    write_probe_suspects(out, report);
    write_probe_repetition(out, report);
    write_probe_text(out, report);
}

static int conclude(Job *job, const json_t *report)
{
    bool is_junit = same_text(job->arguments->output, "junit");
    size_t faults = json_array_size(dig(report, "faults"));
    bool found = faults || json_array_size(dig(report, "verification.falseAlarms"));
    int status =
        job_conclude_with(job, report, is_junit ? write_probe_junit : write_text_report, found);
    if (job->arguments->output_file && status != EXIT_INCOMPLETE)
        complain("%zu fault%s in %s; %lld of %lld fields tried", faults, plural_s(faults),
                 text_at(report, "kind"), json_integer_value(dig(report, "summary.tried")),
                 json_integer_value(dig(report, "summary.fields")));
    const char *gap = status == EXIT_CLEAN && !found ? why_incomplete(report) : NULL;
    if (gap)
        complain("%s", gap);
    return gap ? EXIT_INCOMPLETE : status;
}

static int probe(Job *job)
{
    const Arguments *arguments = job->arguments;
    if (!arguments->files.count || !(arguments->crds.count || arguments->operator_files.count) ||
        !arguments->operator_command) {
        complain("usage: specdrift probe %s", arguments->command->operands);
        return EXIT_INCOMPLETE;
    }
    if (arguments->hide_values && arguments->save) {
        complain("give --hide-values or --save, not both, since a fixture pair holds values");
        return EXIT_INCOMPLETE;
    }
    json_t *samples = json_array(), *report = NULL;
    ProbeOptions settings = {
        .samples = samples,
        .rules = job->catalog.rules,
        .only = arguments->only,
        .budget = arguments->budget < 0 ? DEFAULT_BUDGET_SECONDS : arguments->budget,
        .shows_secrets = arguments->show_secrets,
        .hides_values = arguments->hide_values,
        .save_folder = arguments->save,
    };
    Failure failure;
    char *log = NULL;
    OperatorFlags flags = {0};
    if (read_spec_flags(job, &settings, &failure) && read_flags_for_probe(&flags, job, &failure) &&
        load_samples(arguments->files, samples, &failure)) {
        settings.sandbox = flags.options;
        report = probe_operator(&settings, &log, &failure);
    }
    if (!report)
        complain_about_operator(&failure, log);
    int status = report ? conclude(job, report) : EXIT_INCOMPLETE;
    free(log);
    json_decref(report);
    json_decref(samples);
    operator_flags_free(&flags);
    return status;
}

int run_probe(const Arguments *arguments)
{
    return run_job(arguments, probe);
}
