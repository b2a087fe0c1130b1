/* Walks files and folders, and reads each manifest as JSON or as YAML. */
#include "manifest/manifest.h"

#include "manifest/json_reader.h"
#include "manifest/other_data.h"
#include "manifest/yaml_reader.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

/* The state of one call of manifest_read(), which may cover many files. */
typedef struct {
    const ManifestReader *reader;
    size_t objects;
    size_t complaints;
    bool refused;
    json_t *folders_seen; /* A set of folders, so that a loop of symbolic links ends. */
} Reading;

static void complain(Reading *reading, const char *message)
{
    reading->complaints++;
    reading->reader->complain(message, reading->reader->context);
}

static void complain_unreadable(Reading *reading, const char *path, const char *why)
{
    Failure failure;
    failed(&failure, "%s: cannot read it: %s", path, why);
    complain(reading, failure.message);
}

/*
 * Text that starts with "{" may still be YAML. Like kubectl, switch to YAML at the first document
 * that is not valid JSON.
 */
static void read_json_or_yaml(Source *source, ObjectSink *sink)
{
    JsonReader reader = {.sink = sink};
    for (Slice text; (text = source_peek(source, 1)).length;) {
        source->offset += text.length;
        if (!json_reader_feed(&reader, text.bytes, text.length))
            break;
    }
    if (is_faulty(&reader.malformed) && source_rewind(source, reader.document_offset)) {
        sink_repeat_document(sink);
        yaml_reader_run(source, reader.document_position, sink);
    } else {
        json_reader_finish(&reader);
    }
    json_reader_free(&reader);
}

static void read_source(Reading *reading, const char *name, Source *source)
{
    ObjectSink sink = {.file = name, .reader = *reading->reader};
    if (source_looks_like_json(source))
        read_json_or_yaml(source, &sink);
    else
        yaml_reader_run(source, (Position){1, 1}, &sink);

    Failure *failure = &sink.failure;
    if (sink.refused && !strstr(failure->message, name))
        failed(failure, "%s:%d: %s", name, sink.latest.line, failure->message);
    if (source->error)
        complain_unreadable(reading, name, strerror(source->error));
    else if (sink.stopped)
        complain(reading, failure->message);
    reading->objects += sink.objects;
    reading->complaints += sink.complaints;
    reading->refused = sink.refused;
    sink_free(&sink);
    source_free(source);
}

static void pass_over_file(const ManifestReader *reader, const char *path)
{
    Failure note;
    failed(&note, "%s: there is no Kubernetes object in it", path);
    reader->pass_over(note.message, NULL, reader->context);
}

static void read_file(Reading *reading, const char *path, bool was_found_in_folder)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        complain_unreadable(reading, path, strerror(errno));
        return;
    }
    if (was_found_in_folder && reading->reader->pass_over && is_other_data(file))
        pass_over_file(reading->reader, path);
    else
        read_source(reading, path, &(Source){.file = file});
    fclose(file);
}

static bool is_manifest_name(const char *name)
{
    const char *ending = strrchr(name, '.');
    if (!ending || same_text(name, "kustomization.yaml") || same_text(name, "kustomization.yml"))
        return false;
    return strcasecmp(ending, ".yaml") == 0 || strcasecmp(ending, ".yml") == 0 ||
           strcasecmp(ending, ".json") == 0;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int compare_names(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool is_first_visit(Reading *reading, const struct stat *folder)
{
    char *key = xprintf("%ju:%ju", (uintmax_t)folder->st_dev, (uintmax_t)folder->st_ino);
    bool first = !json_object_get(reading->folders_seen, key);
    json_object_set_new(reading->folders_seen, key, json_true());
    free(key);
    return first;
}

static void read_folder(Reading *reading, const char *path, const struct stat *status);

static void read_entry(Reading *reading, const char *folder, const char *name)
{
    char *path = xprintf("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
    struct stat status;
    if (stat(path, &status) != 0) {
        bool leads_nowhere = errno == ENOENT || errno == ELOOP;
        if (!leads_nowhere || is_manifest_name(name))
            complain_unreadable(reading, path, strerror(errno));
    } else if (S_ISDIR(status.st_mode)) {
        read_folder(reading, path, &status);
    } else if (is_manifest_name(name)) {
        if (S_ISREG(status.st_mode))
            read_file(reading, path, true);
        else
            complain_unreadable(reading, path, "it is not a regular file");
    }
    free(path);
}

static void read_folder(Reading *reading, const char *path, const struct stat *status)
{
    if (!is_first_visit(reading, status))
        return;
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_visible, compare_names);
    if (count < 0)
        complain_unreadable(reading, path, strerror(errno));
    for (int i = 0; i < count; i++) {
        if (!reading->refused)
            read_entry(reading, path, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

static bool conclude(Reading *reading, const char *name, const char *where)
{
    if (!reading->objects && !reading->complaints && !reading->reader->may_be_empty) {
        Failure failure;
        failed(&failure, "%s%s", name, where);
        complain(reading, failure.message);
    }
    return !reading->complaints;
}

#define EMPTY_FILE ":1: there is no Kubernetes object in it"
#define EMPTY_FOLDER ": there is no Kubernetes object in any .yaml, .yml or .json file under it"
#define STANDARD_INPUT "<stdin>"

bool manifest_read(const char *path, const ManifestReader *reader)
{
    Reading reading = {.reader = reader};
    if (same_text(path, "-")) {
        read_source(&reading, STANDARD_INPUT, &(Source){.file = stdin});
        return conclude(&reading, STANDARD_INPUT, EMPTY_FILE);
    }
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        read_file(&reading, path, false);
        return conclude(&reading, path, EMPTY_FILE);
    }
    reading.folders_seen = json_object();
    read_folder(&reading, path, &status);
    json_decref(reading.folders_seen);
    return conclude(&reading, path, EMPTY_FOLDER);
}

bool manifest_read_bytes(const char *name, const char *bytes, size_t length,
                         const ManifestReader *reader)
{
    Reading reading = {.reader = reader};
    read_source(&reading, name, &(Source){.memory = bytes, .memory_length = length});
    return conclude(&reading, name, EMPTY_FILE);
}

typedef struct {
    json_t *objects; /* NULL after the first complaint. */
    Failure *failure;
} Loading;

static bool load_object(const RawObject *object, void *context, Failure *failure)
{
    Loading *loading = context;
    json_t *parsed = loading->objects ? raw_object_parse(object, true, failure) : NULL;
    return json_array_append_new(loading->objects, parsed) == 0;
}

static void fail_loading(const char *message, void *context)
{
    Loading *loading = context;
    if (loading->objects)
        failed(loading->failure, "%s", message);
    json_decref(loading->objects);
    loading->objects = NULL;
}

json_t *manifest_load(const char *path, Failure *failure)
{
    Loading loading = {json_array(), failure};
    manifest_read(path, &(ManifestReader){load_object, fail_loading, &loading});
    return loading.objects;
}
