/*
 * Finds every error that keeps a spec file from loading. The library stops at the first, so each
 * faulty part is taken out in turn and the rest is loaded again.
 */
#include "catalog/spec_errors.h"

#include "catalog/catalog.h"

enum { MAX_ERRORS = 50 };

/* Cuts the next key off a JSON Pointer, and undoes its escapes in place. */
static const char *next_key(char **rest)
{
    char *key = strsep(rest, "/");
    char *to = key;
    for (const char *from = key; *from; from++)
        *to++ = (char)(*from == '~' && from[1] ? (*++from == '1' ? '/' : '~') : *from);
    *to = '\0';
    return key;
}

static json_t *child_of(json_t *parent, const char *key)
{
    return json_is_array(parent) ? json_array_get(parent, strtoul(key, NULL, 10))
                                 : json_object_get(parent, key);
}

/* If a definition were removed, every use of its name would be reported too. */
static bool defines_names(const json_t *document, const json_t *parent, const json_t *part)
{
    static const char *const sections[] = {"let", "fragments", "inputs", "params"};
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const json_t *section = json_object_get(document, sections[i]);
        if (section && (section == parent || section == part))
            return true;
    }
    return false;
}

/*
 * Turns a string into "null", which is valid both as text and as an expression, or removes a key
 * that does not belong. Returns false if neither can be done.
 */
static bool take_out(json_t *document, const char *pointer)
{
    char *copy = xstrdup(pointer);
    char *rest = *copy ? copy + 1 : NULL;
    json_t *parent = NULL;
    json_t *part = document;
    const char *key = "";
    while (rest && part)
        part = child_of(parent = part, key = next_key(&rest));
    bool is_done =
        json_is_string(part) && !same_text(json_string_value(part), "null")
            ? json_string_set(part, "null") == 0
            : !defines_names(document, parent, part) && json_object_del(parent, key) == 0;
    free(copy);
    return is_done;
}

/* Taking a part out can leave the map around it incomplete, which is no fault of the file's. */
static bool follows_from(const json_t *taken_out, const char *pointer)
{
    const json_t *each;
    EACH_ITEM (each, taken_out) {
        const char *other = json_string_value(each);
        if (starts_with(other, pointer) &&
            (!other[strlen(pointer)] || other[strlen(pointer)] == '/'))
            return true;
    }
    return false;
}

json_t *spec_file_errors(const char *path)
{
    Failure failure;
    json_t *errors = json_array();
    json_t *taken_out = json_array();
    json_t *document = document_load(path, REPEATED_KEY_FAILS, &failure);
    if (!document)
        json_array_append_new(errors, json_of_text(failure.message));
    specdrift_spec *spec = NULL;
    specdrift_error error;
    while (document && json_array_size(errors) < MAX_ERRORS &&
           specdrift_spec_load(&spec, document, &error) != SPECDRIFT_OK) {
        failed_in_file(&failure, path, (Position){0}, &error);
        if (!follows_from(taken_out, error.pointer))
            json_array_append_new(errors, json_of_text(failure.message));
        if (!take_out(document, error.pointer))
            break;
        json_array_append_new(taken_out, json_of_text(error.pointer));
    }
    specdrift_spec_free(spec);
    json_decref(document);
    json_decref(taken_out);
    return errors;
}
