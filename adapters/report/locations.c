/* Finds the file and line of an object, and of a field in it. */
#include "report/locations.h"

#include "manifest/manifest.h"
#include "report/results.h"

#include <sys/stat.h>

static bool note_location(const RawObject *object, void *locations, Failure *failure)
{
    (void)failure;
    char *key = result_key("", object->kind, object->namespace, object->name);
    if (!json_object_get(locations, key))
        json_object_set_new_nocheck(
            locations, key,
            json_pack("{so si si}", "file", json_string_nocheck(object->file), "line",
                      object->position.line, "column", object->position.column));
    free(key);
    return true;
}

/* The first reading has reported it. */
static void pass_over(const char *message, void *context)
{
    (void)message;
    (void)context;
}

json_t *locations_read(Words paths)
{
    json_t *locations = json_object();
    for (size_t i = 0; i < paths.count; i++) {
        struct stat status;
        if (!same_text(paths.items[i], "-") && stat(paths.items[i], &status) == 0 &&
            (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
            manifest_read(paths.items[i], &(ManifestReader){note_location, pass_over, locations});
    }
    return locations;
}

/* A list's entry has a key in a path, and an index in a pointer, so the pointer ends at the list.
 */
static char *pointer_for(const char *field)
{
    char *pointer = xprintf("/%.*s", (int)strcspn(field, "["), field);
    for (char *dot = pointer; (dot = strchr(dot, '.'));)
        *dot = '/';
    return pointer;
}

static const json_t *find(const json_t *locations, Identity object, const char *namespace)
{
    char *key = result_key("", object.kind, namespace, object.name);
    const json_t *found = json_object_get(locations, key);
    free(key);
    return found;
}

Location location_of(const json_t *locations, Identity object, const char *field)
{
    const json_t *found = find(locations, object, object.namespace);
    found = found ? found : find(locations, object, "");
    if (!found)
        return (Location){0};
    const char *file = text_at(found, "file");
    Position position = {(int)json_integer_value(dig(found, "line")),
                         (int)json_integer_value(dig(found, "column"))};
    if (*field) {
        char *pointer = pointer_for(field);
        position = document_locate(file, position, pointer, -1);
        free(pointer);
    }
    return (Location){file, position.line};
}
