/* Implements the specs command, which lists the specs or prints one. */
#include "cli/job.h"
#include "cli/spec_sources.h"

static json_t *summary_of(const Operator *operator_)
{
    static const char *const keys[] = {"name", "description", "resource", "verified", "params"};
    json_t *summary = json_object();
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_object_set(summary, keys[i], dig(operator_->document, keys[i]));
    json_t *releases = json_array();
    size_t i;
    json_t *release;
    json_array_foreach (dig(operator_->document, "releases"), i, release)
        json_array_append_new(releases, json_pack("{sOsO*}", "name", dig(release, "name"),
                                                  "evidence", dig(release, "evidence")));
    json_object_set_new(summary, "releases", releases);
    return summary;
}

/* Lists the releases with this evidence, oldest first, or nothing if there is none. */
static void write_releases(FILE *out, const json_t *spec, const char *evidence, const char *label)
{
    const json_t *releases = dig(spec, "releases");
    Buffer names = {0};
    for (size_t i = json_array_size(releases); i-- > 0;) {
        const json_t *release = json_array_get(releases, i);
        if (same_text(text_at(release, "evidence"), evidence))
            buffer_printf(&names, "%s%s", names.length ? ", " : "", text_at(release, "name"));
    }
    if (names.length)
        put_line(out, "  releases  %s%s", names.bytes, label);
    buffer_free(&names);
}

static void write_summary(FILE *out, const json_t *spec)
{
    Buffer revisions = {0};
    size_t i;
    const char *name;
    const json_t *value;
    json_array_foreach (dig(spec, "verified"), i, value)
        buffer_printf(&revisions, "%s%s", i ? ", " : "", json_string_value(value));
    put_line(out, "%s  %s", text_at(spec, "name"), text_at(spec, "description"));
    put_line(out, "  kind      %s.%s", text_at(spec, "resource.kind"),
             text_at(spec, "resource.group"));
    write_releases(out, spec, "run", " (run)");
    write_releases(out, spec, "read", " (only read in the source)");
    write_releases(out, spec, "", "");
    if (revisions.length)
        put_line(out, "  commits   %s", revisions.bytes);
    json_object_foreach (dig(spec, "params"), name, value)
        put_line(out, "  --set     %s.%s=...  %s", text_at(spec, "name"), name,
                 json_is_string(value) ? json_string_value(value) : "");
    buffer_free(&revisions);
}

static void write_summaries(FILE *out, const void *report)
{
    size_t i;
    const json_t *spec;
    json_array_foreach (dig(report, "specs"), i, spec) {
        fputs(i ? "\n" : "", out);
        write_summary(out, spec);
    }
}

static void write_as_written(FILE *out, const void *document)
{
    for (const SpecSource *source = spec_sources; source->name; source++)
        if (same_text(source->name, text_at(document, "name")))
            fwrite(source->text, 1, source->length, out);
}

static void write_as_yaml(FILE *out, const void *document)
{
    document_write(out, document);
}

static int print_spec(const Job *job, const char *name)
{
    const Operator *operator_ = catalog_named(&job->catalog, name);
    if (!operator_) {
        Failure failure;
        failed_on_spec_name(&failure, &job->catalog, name);
        complain("%s", failure.message);
        return EXIT_INCOMPLETE;
    }
    return job_conclude_with(job, operator_->document,
                             operator_->built_in ? write_as_written : write_as_yaml, false);
}

static int specs(Job *job)
{
    if (job->arguments->operands.count)
        return print_spec(job, job->arguments->operands.items[0]);
    json_t *report = json_pack("{s[]}", "specs");
    for (size_t i = 0; i < job->catalog.count; i++)
        json_array_append_new(dig(report, "specs"), summary_of(&job->catalog.operators[i]));
    int status = job_conclude_with(job, report, write_summaries, false);
    json_decref(report);
    return status;
}

int run_specs(const Arguments *arguments)
{
    return run_job(arguments, specs);
}
