/* Checks the manifest reader against what kubectl made of each text in data/yaml/cases.jsonl. */
#include "manifest/manifest.h"

static bool collect(const RawObject *object, void *objects, Failure *failure)
{
    return json_array_append_new(objects, raw_object_parse(object, true, failure)) == 0;
}

static void ignore(const char *message, void *context)
{
    (void)message;
    (void)context;
}

static bool passes(const json_t *recorded)
{
    const json_t *yaml = dig(recorded, "yaml");
    if (!json_is_string(yaml))
        return false;
    json_t *objects = json_array();
    bool read = manifest_read_bytes("case.yaml", json_string_value(yaml), json_string_length(yaml),
                                    &(ManifestReader){collect, ignore, objects});
    bool same = read && json_array_size(objects) == 1 &&
                json_equal(json_array_get(objects, 0), dig(recorded, "json"));
    json_decref(objects);
    return dig(recorded, "error") ? !read : same;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: check_yaml FOLDER\n", stderr);
        return 1;
    }
    char *path = xprintf("%s/data/yaml/cases.jsonl", argv[1]);
    FILE *file = fopen(path, "re");
    if (!file)
        perror(path);
    int passed = 0;
    int failures = 0;
    char *line = NULL;
    for (size_t capacity = 0; file && getline(&line, &capacity, file) > 0;) {
        json_t *recorded = json_loads(line, JSON_ALLOW_NUL, NULL);
        if (passes(recorded)) {
            passed++;
        } else {
            failures++;
            printf("FAIL line %d: %s\n", passed + failures, text_at(recorded, "name"));
        }
        json_decref(recorded);
    }
    printf("yaml: %d passed, %d failed\n", passed, failures);
    if (file)
        fclose(file);
    free(line);
    free(path);
    return failures || !passed;
}
