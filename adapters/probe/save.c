/* Saves each fault as a fixture pair, with the files that it takes to show it by hand. */
#include "manifest/document.h"
#include "probe/internal.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>

static json_t *as_resource(const Probe *probe, const json_t *spec, const json_t *status)
{
    json_t *resource = json_deep_copy(probe->resource);
    json_object_set_new(dig(resource, "metadata"), "namespace", json_string("sandbox"));
    json_object_set(resource, "spec", (json_t *)spec);
    json_object_set(resource, "status", (json_t *)status);
    return resource;
}

static json_t *as_list(const Probe *probe, const json_t *installation)
{
    static const char *const passing[] = {"uid", "resourceVersion", "creationTimestamp",
                                          "generation"};
    json_t *objects = without_namespace(dig(installation, "objects"),
                                        text_at(installation, "resource.metadata.namespace"));
    json_t *object;
    EACH_ITEM (object, objects) {
        for (size_t j = 0; j < COUNT_OF(passing); j++)
            json_object_del(dig(object, "metadata"), passing[j]);
        json_object_del(object, "status");
        json_object_del(dig(object, "metadata.annotations"), LAST_APPLIED);
        if (same_text(text_at(object, "kind"), "Secret") && !probe->options->shows_secrets)
            json_object_del(object, "data");
    }
    return json_pack("{ssssso}", "apiVersion", "v1", "kind", "List", "items", objects);
}

/* No findings are listed, since a spec file may report the same difference at another path. */
static json_t *expectation_of(const json_t *fault)
{
    const char *type = text_at(fault, "type");
    const char *field = json_string_value(json_array_get(dig(fault, "fields"), 0));
    const char *when = text_at(fault, "circumstance");
    char *description = xprintf("A fault of the type %s, %s%s%s%s", type,
                                field ? "after an edit of " : "with the sample", field ? field : "",
                                *when ? ", when " : "", when);
    json_t *expectation = json_pack("{sssbsb}", "description", description, "needsUpdating",
                                    !same_text(type, "loop"), "complete", true);
    free(description);
    return expectation;
}

static json_t *files_of(const Probe *probe, const json_t *fault)
{
    const json_t *steps = dig(fault, "steps"), *edited = dig(fault, "edited");
    json_t *stored =
        without_namespace(dig(edited, "resource"), text_at(edited, "resource.metadata.namespace"));
    json_t *files =
        json_pack("{sososososo}", "before.yaml",
                  as_resource(probe, json_array_get(steps, json_array_size(steps) - 2), NULL),
                  "resource.yaml", as_resource(probe, dig(stored, "spec"), dig(stored, "status")),
                  "live.yaml", as_list(probe, edited), "fresh.yaml",
                  as_list(probe, dig(fault, "fresh")), "expect.yaml", expectation_of(fault));
    json_decref(stored);
    if (probe->options->shows_secrets)
        return files;
    json_t *holders = json_pack("[O*O*]", dig(files, "before.yaml"), dig(files, "resource.yaml"));
    json_array_extend(holders, dig(edited, "objects"));
    json_array_extend(holders, dig(fault, "fresh.objects"));
    json_t *hidden = without_secrets(probe, files, holders, TEXTS_ARE_VALUES);
    json_decref(holders);
    json_decref(files);
    return hidden;
}

static bool make_folder(const char *path, Failure *failure)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST ||
           failed(failure, "cannot make %s: %s", path, strerror(errno));
}

static bool write_file(const char *folder, const char *name, const json_t *json, Failure *failure)
{
    char *path = xprintf("%s/%s", folder, name);
    FILE *file = fopen(path, "w");
    if (file)
        document_write(file, json);
    bool ok = (file && (ferror(file) | fclose(file)) == 0) ||
              failed(failure, "cannot write %s: %s", path, strerror(errno));
    free(path);
    return ok;
}

/* A CRD may call a field anything, so its name is made safe for a path. */
static char *folder_for(const char *parent, size_t number, const json_t *fault)
{
    const char *field = json_string_value(json_array_get(dig(fault, "fields"), 0));
    char *path = xprintf("%s/%02zu-%s-%.100s", parent, number, text_at(fault, "type"),
                         field ? field + strlen("spec.") : "sample");
    for (char *c = path + strlen(parent) + 1; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '_')
            *c = '-';
    return path;
}

bool save_faults(const Probe *probe, const char *parent, Failure *failure)
{
    bool ok = make_folder(parent, failure);
    for (size_t i = 0; ok && i < json_array_size(probe->faults); i++) {
        const json_t *fault = json_array_get(probe->faults, i);
        char *folder = folder_for(parent, i + 1, fault);
        json_t *files = files_of(probe, fault), *content;
        const char *name;
        ok = make_folder(folder, failure);
        json_object_foreach (files, name, content)
            ok = ok && write_file(folder, name, content, failure);
        json_decref(files);
        free(folder);
    }
    return ok;
}
