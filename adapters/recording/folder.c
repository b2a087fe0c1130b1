/* Reads and writes the files of recordings. */
#include "recording/folder.h"

#include "catalog/recordings.h"
#include "report/output.h"
#include "support/terminal.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

enum { LONGEST_STEM = 200 };

/* ---- Writing ---- */

static char *key_of(Identity name)
{
    return xprintf("%s_%s.%.*s_%s", name.namespace, name.kind, (int)strcspn(name.api_version, "/"),
                   name.api_version, name.name);
}

/* The name must also be a valid key of a ConfigMap. One that had to be changed gets a hash. */
static char *file_name_of(Identity name)
{
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._";
    char *stem = key_of(name);
    uint32_t hash = 2166136261U;
    bool is_changed = strlen(stem) > LONGEST_STEM;
    for (char *c = stem; *c; c++) {
        hash = (hash ^ (unsigned char)*c) * 16777619U;
        if (!strchr(safe, *c) || (c == stem && *c == '.')) {
            *c = '-';
            is_changed = true;
        }
    }
    char *file =
        is_changed ? xprintf("%.*s-%08x.yaml", LONGEST_STEM, stem, hash) : xprintf("%s.yaml", stem);
    free(stem);
    return file;
}

static void write_yaml(FILE *out, const void *recording)
{
    document_write(out, recording);
}

size_t save_recordings(const char *folder, RecordedResources selected, Results *results)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
        results_add_error(results, "%s: %s", folder, strerror(errno));
        return 0;
    }
    size_t saved = 0;
    for (RecordedResource *recorded = selected.items; recorded != selected.items + selected.count;
         recorded++) {
        char *file = file_name_of(name_of(recorded->resource));
        char *path = xprintf("%s/%s", folder, file);
        if (recorded->verdict == VERDICT_UNCHECKED)
            results_add_error(results, "%s was not saved, since its resource is unchecked", path);
        else if (recorded->masked && !write_output(path, false, write_yaml, recorded->masked))
            results_add_error(results, "%s: the recording could not be saved", path);
        else if (dig(recorded->masked, "sandbox.waitedFor"))
            complain("warning: %s is marked as unfinished, since the operator may do more in a "
                     "real cluster; it cannot show a left-over object",
                     path);
        saved += recorded->masked != NULL;
        free(path);
        free(file);
    }
    return saved;
}

/* ---- Reading ---- */

/* A mounted ConfigMap has entries that start with dots beside its files. */
static int is_yaml_file(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && same_text(strrchr(entry->d_name, '.'), ".yaml");
}

/* The library checks the format before it looks at the resource, so any resource will do. */
static bool check_format(const char *path, const json_t *recording, Failure *failure)
{
    Identity name = name_in(dig(recording, "resource"));
    json_t *resource =
        json_pack("{sssss{ss}}", "apiVersion", "v1", "kind", "Any", "metadata", "name", "any");
    specdrift_report *report;
    specdrift_error error;
    bool ok = specdrift_recording_check(&report, recording, resource, NULL, NULL, &error) ==
                  SPECDRIFT_OK ||
              failed_in_file(failure, path, (Position){0}, &error);
    specdrift_report_free(report);
    json_decref(resource);
    return ok && ((*name.api_version && *name.kind && name.name) ||
                  failed(failure, "%s: its resource needs an apiVersion, a kind and a name", path));
}

static void load_file(const char *path, json_t *recordings, Results *results)
{
    Failure failure;
    json_t *recording = document_load(path, REPEATED_KEY_FAILS, &failure);
    if (recording && check_format(path, recording, &failure)) {
        char *key = key_of(name_in(dig(recording, "resource")));
        if (json_object_get(recordings, key))
            results_add_error(results, "%s: another file is for the same resource, and is used",
                              path);
        else
            json_object_set(recordings, key, recording);
        free(key);
    } else {
        results_add_error(results, "%s", failure.message);
    }
    json_decref(recording);
}

static json_t *load_folder(const char *folder, Results *results)
{
    json_t *recordings = json_object();
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_yaml_file, alphasort);
    if (count <= 0)
        results_add_error(results, "%s: %s; add -- COMMAND to make recordings", folder,
                          count ? strerror(errno) : "it holds no recording");
    for (int i = 0; i < count; i++) {
        char *path = xprintf("%s/%s", folder, entries[i]->d_name);
        load_file(path, recordings, results);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return recordings;
}

void load_recordings(const char *folder, Catalog *catalog, Results *results)
{
    json_t *recordings = load_folder(folder, results), *recording;
    const char *key;
    json_object_foreach (recordings, key, recording)
        catalog_add_recorded(catalog, "", name_in(dig(recording, "resource")),
                             (Recorded){json_incref(recording)});
    json_decref(recordings);
}
