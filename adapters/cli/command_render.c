/* Implements the render command, which prints the objects that a resource should derive. */
#include "cli/no_spec.h"
#include "inventory/files.h"
#include "inventory/gather.h"

#define HIDDEN "(hidden)"

static const char *shown_text(const Job *job, const json_t *holder, const char *key)
{
    return job->arguments->hide_values ? HIDDEN : text_at(holder, key);
}

static void print_notes(const Job *job, const Stored *resource, const json_t *rendering)
{
    const json_t *note;
    if (dig(rendering, "verdict"))
        complain("%s %s is %s: %s", resource->kind, resource->name, text_at(rendering, "verdict"),
                 shown_text(job, rendering, "reason"));
    EACH_ITEM (note, dig(rendering, "notes")) {
        bool of_object = dig(note, "kind");
        const char *path = text_at(note, "path");
        complain("%s: %s %s: %s%s%s", text_at(note, "type"),
                 of_object ? text_at(note, "kind") : resource->kind,
                 of_object ? text_at(note, "name") : resource->name, path, *path ? ": " : "",
                 shown_text(job, note, "message"));
    }
}

/* Returns whether the resource is blocked, meaning that its operator would refuse it. */
static bool render_resource(Job *job, const Inventory *inventory, const Stored *resource,
                            json_t *objects)
{
    CheckInput input;
    Failure failure;
    json_t *rendering = NULL;
    if (check_input_gather(&input, inventory, resource, &failure)) {
        specdrift_options settings = catalog_options(&job->catalog, input.operator_);
        specdrift_error error;
        settings.complete = inventory->complete;
        if (specdrift_render(&rendering, input.operator_->spec, input.resource, input.objects,
                             !job->catalog.show_secrets, &settings, &error)) {
            catalog_hide_cause(&job->catalog, &error);
            failed_in_file(&failure, resource->file, resource->position, &error);
        }
    }
    if (!rendering)
        results_add_error(&job->results, "%s", failure.message);
    print_notes(job, resource, rendering);
    json_array_extend(objects, dig(rendering, "objects"));
    bool is_blocked = same_text(text_at(rendering, "verdict"), "blocked");
    json_decref(rendering);
    check_input_free(&input);
    return is_blocked;
}

static void write_documents(FILE *out, const void *list)
{
    size_t i;
    const json_t *object;
    json_array_foreach (dig(list, "items"), i, object) {
        fputs(i ? "---\n" : "", out);
        document_write(out, object);
    }
}

/* A list's entries keep their names, as they do in the paths of a report. */
static json_t *without_values(const json_t *part, bool is_named)
{
    if (!json_is_object(part) && !json_is_array(part))
        return json_string(HIDDEN);
    json_t *copy = json_is_object(part) ? json_object() : json_array(), *child;
    const char *key;
    json_object_foreach ((json_t *)part, key, child)
        json_object_set_new(copy, key,
                            is_named && same_text(key, "name") && json_is_string(child)
                                ? json_incref(child)
                                : without_values(child, false));
    EACH_ITEM (child, part)
        json_array_append_new(copy, without_values(child, true));
    return copy;
}

static int conclude(const Job *job, json_t *list, bool is_blocked)
{
    json_t *objects = job->arguments->hide_values ? dig(list, "items") : NULL, *object;
    size_t i;
    json_array_foreach (objects, i, object) {
        json_t *shown = without_values(object, false), *metadata = dig(shown, "metadata");
        json_object_set(shown, "apiVersion", dig(object, "apiVersion"));
        json_object_set(shown, "kind", dig(object, "kind"));
        json_object_set(metadata, "name", dig(object, "metadata.name"));
        json_object_set(metadata, "namespace", dig(object, "metadata.namespace"));
        json_array_set_new(objects, i, shown);
    }
    return job_conclude_with(job, list, write_documents, is_blocked);
}

static void add_recorded(Job *job, const RecordedResource *recorded, json_t *objects)
{
    const json_t *recording = job->catalog.show_secrets ? recorded->recording : recorded->masked;
    Identity name = name_of(recorded->resource);
    const json_t *kind;
    if (recorded->verdict && recorded->verdict != VERDICT_SKIPPED)
        json_array_append_new(job->results.errors, json_of_text(recorded->reason));
    EACH_ITEM (kind, dig(recording, "sandbox.uncheckedKinds"))
        complain("unchecked: %s %s: a %s is left out, as it is outside the namespace or has "
                 "another name in each run",
                 name.kind, name.name, json_string_value(kind));
    EACH_ITEM (kind, dig(recording, "sandbox.unread"))
        complain("unchecked: %s %s: the operator reads %s, which is not in the files; add it, or "
                 "give --complete if there is none",
                 name.kind, name.name, json_string_value(kind));
    if (dig(recording, "sandbox.lackedKind"))
        complain("unchecked: %s %s: the operator writes %s, which the sandbox lacks, and may have "
                 "stopped there; give their CRD with --crd",
                 name.kind, name.name, text_at(recording, "sandbox.lackedKind"));
    if (same_text(text_at(recording, "sandbox.waitedFor"), "pods"))
        complain("unchecked: %s %s: the operator may make more once there are real pods", name.kind,
                 name.name);
    json_array_extend(objects, dig(recording, "objects"));
}

static int render_with_operator(Job *job)
{
    OperatorRun run;
    RecordedResources selected = {0};
    if (operator_run_open(&run, job, job->arguments->files, job->arguments->complete))
        selected = operator_run_record_selected(&run, job);
    operator_run_close(&run);
    json_t *list = json_pack("{sssss[]}", "apiVersion", "v1", "kind", "List", "items");
    for (size_t i = 0; i < selected.count; i++)
        add_recorded(job, &selected.items[i], dig(list, "items"));
    int status = conclude(job, list, false);
    json_decref(list);
    recorded_resources_free(&selected);
    return status;
}

static int render(Job *job)
{
    if (!job->arguments->files.count) {
        complain("usage: specdrift render %s", job->arguments->command->operands);
        return EXIT_INCOMPLETE;
    }
    if (job->arguments->operator_command)
        return render_with_operator(job);
    Inventory inventory =
        inventory_of_files(&job->catalog, job->arguments->files, job->selection.namespace,
                           job->arguments->complete, &job->results);
    Matches resources = resources_in_files(&inventory, &job->selection, &job->results);
    json_t *list = json_pack("{sssss[]}", "apiVersion", "v1", "kind", "List", "items");
    bool is_blocked = false;
    for (size_t i = 0; i < resources.count; i++)
        is_blocked |= render_resource(job, &inventory, resources.items[i], dig(list, "items"));
    int status = conclude(job, list, is_blocked);
    json_decref(list);
    free(resources.items);
    inventory_free(&inventory);
    return status;
}

int run_render(const Arguments *arguments)
{
    return run_job(arguments, render);
}
