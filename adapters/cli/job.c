/* Does the steps that commands share: validates flags, loads specs, and writes the report. */
#include "cli/job.h"

#include "audit/waivers.h"
#include "report/hidden_values.h"

#include <curl/curl.h>
#include <unistd.h>

#define DEFAULT_SETTLE 10.0

static const char *cluster_flag_in_use(const Arguments *arguments)
{
    return arguments->watch            ? "--watch"
           : arguments->wait >= 0      ? "--wait"
           : arguments->server_side    ? "--server-side"
           : arguments->selector       ? "--selector"
           : arguments->all_contexts   ? "--all-contexts"
           : arguments->contexts.count ? "--context"
           : arguments->as             ? "--as"
                                       : NULL;
}

static bool add_fail_on_word(FailOn *fail_on, const char *word, Failure *failure)
{
    if (same_text(word, "health"))
        fail_on->health = true;
    else if (same_text(word, "status-writes"))
        fail_on->status_writes = true;
    else if (same_text(word, "unchecked"))
        fail_on->unchecked = true;
    else if (same_text(word, "empty"))
        fail_on->empty = true;
    else if (same_text(word, "ignored"))
        fail_on->ignored = true;
    else
        return failed(
            failure,
            "--fail-on takes health, status-writes, unchecked, empty or ignored, not \"%s\"", word);
    return true;
}

/* The flag may be repeated, and each value may list several words with commas between them. */
static bool parse_fail_on(FailOn *fail_on, Words values, Failure *failure)
{
    bool ok = true;
    for (size_t i = 0; ok && i < values.count; i++) {
        char *copy = xstrdup(values.items[i]);
        char *rest = copy;
        for (const char *word; ok && (word = strsep(&rest, ","));)
            ok = add_fail_on_word(fail_on, word, failure);
        free(copy);
    }
    return ok;
}

/* Catch a file name given without -f, which would otherwise be looked for in the cluster. */
static bool check_names(const Arguments *arguments, Failure *failure)
{
    for (size_t i = 0; i < arguments->operands.count; i++) {
        const char *name = arguments->operands.items[i];
        const char *dot = strrchr(name, '.');
        bool is_manifest =
            same_text(dot, ".yaml") || same_text(dot, ".yml") || same_text(dot, ".json");
        if (same_text(name, "-") ||
            ((is_manifest || strchr(name, '/') || name[0] == '.') && access(name, F_OK) == 0))
            return failed(failure, "\"%s\" is a file, not the name of a resource; %s", name,
                          arguments->command->bit == FIX ? "fix works only on a cluster"
                                                         : "put -f before it");
    }
    return true;
}

static const char *sandbox_flag_in_use(const Arguments *arguments)
{
    return arguments->variables.count    ? "--env"
           : arguments->environment_from ? "--env-from"
           : arguments->read_secrets     ? "--read-secrets"
           : arguments->root             ? "--root"
           : arguments->no_isolation     ? "--no-isolation"
                                         : NULL;
}

static bool check_sandbox_flags(const Arguments *arguments, bool has_many_contexts,
                                Failure *failure)
{
    if (!arguments->operator_command && sandbox_flag_in_use(arguments) &&
        arguments->command->bit != PROBE)
        return failed(failure, "%s is for the operator, whose command goes after --",
                      sandbox_flag_in_use(arguments));
    return !(has_many_contexts && arguments->operator_command && arguments->recordings) ||
           failed(failure, "a folder of recordings is for one cluster, so give one context");
}

static bool is_namespace_name(const char *text)
{
    return *text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

static bool check_flags(const Arguments *arguments, Failure *failure)
{
    bool has_many_contexts = arguments->all_contexts || arguments->contexts.count > 1;
    if ((arguments->command->bit & (AUDIT | FIX | RENDER | DOCTOR | HEALTH)) &&
        !check_names(arguments, failure))
        return false;
    bool is_plan = arguments->command->bit == PLAN;
    if ((is_plan ? arguments->live : arguments->files).count && cluster_flag_in_use(arguments))
        return failed(failure, "%s is for a cluster, and %s reads files",
                      cluster_flag_in_use(arguments), is_plan ? "--live" : "-f");
    if (is_plan && (arguments->files.count || arguments->kustomization) && arguments->selector)
        return failed(failure, "give -f or --selector, not both");
    if (!check_sandbox_flags(arguments, has_many_contexts, failure))
        return false;
    if (arguments->all_contexts && arguments->contexts.count)
        return failed(failure, "give --context or --all-contexts, not both");
    if (arguments->hide_values && arguments->show_secrets)
        return failed(failure, "give --hide-values or --show-secrets, not both");
    for (size_t i = 0; i < arguments->excluded_namespaces.count; i++)
        if (!is_namespace_name(arguments->excluded_namespaces.items[i]))
            return failed(
                failure,
                "\"%s\" is not the name of a namespace; repeat --exclude-namespace for each one",
                arguments->excluded_namespaces.items[i]);
    if (arguments->as_groups.count && !arguments->as)
        return failed(failure, "--as-group needs --as");
    if (arguments->listen && !arguments->watch)
        return failed(failure, "--listen needs --watch");
    if (has_many_contexts && same_text(arguments->output, "policyreport"))
        return failed(failure,
                      "-o policyreport takes one context, as its objects go into that cluster");
    if (has_many_contexts && (arguments->watch || !(arguments->command->bit & (AUDIT | FIX))))
        return failed(failure, "%s takes one context",
                      arguments->watch ? "--watch" : arguments->command->name);
    return true;
}

static bool add_each(Catalog *catalog, Words words, bool (*add)(Catalog *, const char *, Failure *),
                     Failure *failure)
{
    for (size_t i = 0; i < words.count; i++)
        if (!add(catalog, words.items[i], failure))
            return false;
    return true;
}

/* probe also takes the name of a built-in spec, which is there already. */
static bool add_spec_to_verify(Catalog *catalog, const char *file_or_name, Failure *failure)
{
    return catalog_named(catalog, file_or_name) || catalog_add_file(catalog, file_or_name, failure);
}

static bool load_catalog(Catalog *catalog, const Arguments *arguments, Failure *failure)
{
    *catalog = (Catalog){.audits = arguments->command->bit & (AUDIT | FIX),
                         .strict = arguments->strict,
                         .keep_overrides = arguments->keep_overrides,
                         .allow_data_loss = arguments->allow_data_loss,
                         .manager = arguments->manager,
                         .show_secrets = arguments->show_secrets,
                         .hide_values = arguments->hide_values};
    return (arguments->command->bit == DIFF || catalog_add_built_in(catalog, failure)) &&
           add_each(catalog, arguments->specs,
                    arguments->command->bit == PROBE ? add_spec_to_verify : catalog_add_file,
                    failure) &&
           add_each(catalog, arguments->params, catalog_set_param, failure) &&
           add_each(catalog, arguments->crds, catalog_add_crds, failure) &&
           add_each(catalog, arguments->rules, catalog_add_rules, failure);
}

int run_job(const Arguments *arguments, int (*work)(Job *job))
{
    bool is_live = (arguments->command->bit & (AUDIT | FIX)) && !arguments->files.count;
    Job job = {
        .arguments = arguments,
        .selection = {arguments->all_namespaces ? NULL : arguments->namespace,
                      arguments->all_namespaces, arguments->selector,
                      arguments->command->bit & (AUDIT | FIX | RENDER) ? arguments->operands
                                                                       : (Words){0},
                      arguments->excluded_namespaces},
        .style = {.verbose = arguments->verbose,
                  .how_to_patch =
                      is_live ? "Patch it with `specdrift fix`."
                      : arguments->hide_values
                          ? "Patch it: without --hide-values, -o kubectl prints the command."
                          : "Patch it: -o kubectl prints the command.",
                  .output_file = arguments->output_file,
                  .inputs = arguments->command->bit == DIFF ? (Words){arguments->operands.items, 1}
                                                            : arguments->files},
    };
    Failure failure;
    int status = EXIT_INCOMPLETE;
    results_init(&job.results);
    job.results.verbose = arguments->verbose;
    bool ok = check_flags(arguments, &failure) &&
              parse_fail_on(&job.fail_on, arguments->fail_on, &failure) &&
              load_catalog(&job.catalog, arguments, &failure);
    job.style.shows_health = job.fail_on.health;
    job.style.shows_unchecked = job.fail_on.unchecked;
    json_t *kinds = catalog_kinds(&job.catalog);
    job.selection.discovery = kinds;
    if (ok)
        status = work(&job);
    else
        complain("%s", failure.message);
    json_decref(kinds);
    results_free(&job.results);
    catalog_free(&job.catalog);
    return status;
}

ClustersOptions job_clusters_options(const Job *job)
{
    const Arguments *arguments = job->arguments;
    curl_global_init(CURL_GLOBAL_DEFAULT);
    return (ClustersOptions){
        .catalog = &job->catalog,
        .client = {.kubeconfig = arguments->kubeconfig,
                   .request_timeout =
                       arguments->request_timeout > 0 ? arguments->request_timeout : 0,
                   .verbose = arguments->verbose,
                   .hides_messages = arguments->hide_values,
                   .as = arguments->as,
                   .as_groups = arguments->as_groups},
        .contexts = arguments->contexts,
        .all_contexts = arguments->all_contexts,
        .selection = job->selection,
        .settle = job_settle(job),
    };
}

double job_settle(const Job *job)
{
    return job->arguments->settle < 0 ? DEFAULT_SETTLE : job->arguments->settle;
}

void job_write_as(const Job *job, FILE *out, Format write, const Results *results)
{
    if (job->arguments->hide_values)
        write_without_values(out, write, results, &job->style);
    else
        write(out, results, &job->style);
}

typedef struct {
    const Job *job;
    const Results *results;
} Reporting;

static void write_report(FILE *out, const void *context)
{
    const Reporting *reporting = context;
    const Job *job = reporting->job;
    Format format = job->text_format && same_text(job->arguments->output, "text")
                        ? job->text_format
                        : format_named(job->arguments->output);
    job_write_as(job, out, format, reporting->results);
}

bool job_write_report(const Job *job, const Results *results)
{
    return write_output(job->arguments->output_file, job->arguments->show_secrets, write_report,
                        &(Reporting){job, results});
}

static bool has_found(const Job *job, Counts counts)
{
    FailOn on = job->fail_on;
    return counts.drifted || counts.blocked || (on.health && counts.unhealthy) ||
           (on.unchecked && counts.unchecked) || (on.ignored && counts.ignored) ||
           (on.status_writes && json_array_size(job->results.warnings)) ||
           (on.empty && (!counts.resources || job->results.empty_reason));
}

bool job_only_records(const Job *job)
{
    const Arguments *arguments = job->arguments;
    Counts counts = results_count(&job->results);
    return arguments->recordings && arguments->operator_command && arguments->files.count &&
           counts.not_compared == counts.resources && job->saved_recordings == counts.resources;
}

int job_conclude(Job *job)
{
    const Arguments *arguments = job->arguments;
    Results *results = &job->results;
    /* A plan is about one edit, which most waivers have nothing to do with. */
    if (arguments->command->bit != PLAN)
        review_waivers(results, &job->catalog, &job->selection);
    Counts counts = results_count(results);
    bool is_text = same_text(arguments->output, "text");
    if (results->empty_reason && (counts.resources || arguments->output_file || !is_text))
        complain("%s", results->empty_reason);
    if (!is_text && !same_text(arguments->output, "json")) {
        write_stopped_operators(stderr, results);
        write_blind_spots(stderr, results);
    }
    bool has_unchecked_resource =
        job->catalog.audits && counts.not_compared && !job_only_records(job);
    if (!job_write_report(job, results) || counts.errors || has_unchecked_resource)
        return EXIT_INCOMPLETE;
    return has_found(job, counts) ? EXIT_FOUND : EXIT_CLEAN;
}

static void write_indented_json(FILE *out, const void *json)
{
    put_json(out, json, JSON_INDENT(2));
}

int job_conclude_with(const Job *job, const json_t *report, Writer write, bool found)
{
    const Arguments *arguments = job->arguments;
    bool written =
        write_output(arguments->output_file, arguments->show_secrets,
                     same_text(arguments->output, "json") ? write_indented_json : write, report);
    if (!written || json_array_size(job->results.errors))
        return EXIT_INCOMPLETE;
    return found ? EXIT_FOUND : EXIT_CLEAN;
}
