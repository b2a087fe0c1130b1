#include "audit/fixtures.h"

#include "manifest/manifest.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_file(const char *folder, const char *name)
{
    char *path = xprintf("%s/%s", folder, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

/* Any one of the three makes it a fixture, so that a misspelt name is an error and not a pass. */
static bool is_fixture(const char *folder)
{
    return has_file(folder, "resource.yaml") || has_file(folder, "live.yaml") ||
           has_file(folder, "expect.yaml");
}

bool fixtures_find(const char *path, json_t *folders, Failure *failure)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0)
        return failed(failure, "%s: %s", path, strerror(errno));
    if (is_fixture(path))
        json_array_append_new(folders, json_stringn_nocheck(path, strlen(path)));
    bool ok = true;
    for (int i = 0; i < count; i++) {
        char *child =
            xprintf("%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/", entries[i]->d_name);
        struct stat status;
        if (ok && entries[i]->d_name[0] != '.' && lstat(child, &status) == 0 &&
            S_ISDIR(status.st_mode))
            ok = fixtures_find(child, folders, failure);
        free(child);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

typedef struct {
    char *resource_path, *live_path, *expect_path;
    json_t *given; /* The resource, and any inputs beside it. */
    json_t *objects;
    json_t *expected;
    const json_t *resource;
    const Operator *operator_;
} Fixture;

static bool find_resource(Fixture *fixture, const Catalog *catalog, Failure *failure)
{
    size_t i;
    json_t *object;
    json_array_foreach (fixture->given, i, object) {
        const Operator *found =
            catalog_find(catalog, text_at(object, "apiVersion"), text_at(object, "kind"));
        if (found && fixture->resource)
            return failed(failure, "%s: it holds more than one resource", fixture->resource_path);
        fixture->resource = found ? object : fixture->resource;
        fixture->operator_ = found ? found : fixture->operator_;
        if (!found)
            json_array_append(fixture->objects, object);
    }
    if (!fixture->operator_)
        failed(failure, "%s: no spec is for its kind; add one with --spec", fixture->resource_path);
    return fixture->operator_ != NULL;
}

static bool load_fixture(Fixture *fixture, const Catalog *catalog, bool lenient, Failure *failure)
{
    fixture->expected = lenient && access(fixture->expect_path, F_OK) != 0
                            ? json_object()
                            : document_load(fixture->expect_path, REPEATED_KEY_FAILS, failure);
    if (lenient && json_is_null(fixture->expected))
        fixture->expected = json_object();
    return fixture->expected && (fixture->given = manifest_load(fixture->resource_path, failure)) &&
           (fixture->objects = manifest_load(fixture->live_path, failure)) &&
           find_resource(fixture, catalog, failure);
}

/* The params of the command line fill in those that the fixture does not set. */
static json_t *expectation_of(const Fixture *fixture, bool lenient)
{
    json_t *expectation = json_deep_copy(fixture->expected);
    if (lenient && !json_at(expectation, "needsUpdating"))
        json_object_set_new(expectation, "needsUpdating", json_false());
    if (!json_at(expectation, "params"))
        json_object_set_new(expectation, "params", json_object());
    json_object_update_missing(json_at(expectation, "params"), fixture->operator_->params);
    return expectation;
}

static const char *file_at_fault(const Fixture *fixture, const specdrift_error *error)
{
    static const char *const resource_keys[] = {"/spec/", "/metadata", "/status", "/apiVersion"};
    for (size_t i = 0; i < LENGTH_OF(resource_keys); i++)
        if (has_prefix(error->pointer, resource_keys[i]) || equal(error->pointer, "/spec"))
            return fixture->resource_path;
    return *error->pointer || has_prefix(error->message, "the ") ? fixture->expect_path
                                                                 : fixture->live_path;
}

json_t *fixture_run(const Catalog *catalog, const char *folder, bool lenient, Failure *failure)
{
    Fixture fixture = {xprintf("%s/resource.yaml", folder), xprintf("%s/live.yaml", folder),
                       xprintf("%s/expect.yaml", folder)};
    json_t *outcome = NULL;
    if (load_fixture(&fixture, catalog, lenient, failure)) {
        json_t *expectation = expectation_of(&fixture, lenient);
        specdrift_error error;
        if (specdrift_fixture_run(&outcome, fixture.operator_->spec, fixture.resource,
                                  fixture.objects, expectation, &error))
            failed_in_file(failure, file_at_fault(&fixture, &error), (Position){0}, &error);
        json_object_set(outcome, "expected", fixture.expected);
        json_decref(expectation);
    }
    json_decref(fixture.given);
    json_decref(fixture.objects);
    json_decref(fixture.expected);
    free(fixture.resource_path);
    free(fixture.live_path);
    free(fixture.expect_path);
    return outcome;
}
