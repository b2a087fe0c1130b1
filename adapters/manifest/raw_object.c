/* Converts between parsed objects and RawObjects. */
#include "manifest/json_text.h"
#include "manifest/outline.h"

bool raw_object_of(const json_t *object, ObjectHandler handle, void *context, Failure *failure)
{
    if (!json_is_object(object))
        return failed(failure, "expected an object");
    JsonScanner scanner = {0};
    bool handled = json_text_outline(&scanner, object);
    if (handled) {
        ScannedObject identity = scanned_object_read(&scanner);
        handled = handle(&identity.object, context, failure);
        scanned_object_free(&identity);
    } else {
        failed(failure, "%s %s: %s", text_at(object, "kind"), text_at(object, "metadata.name"),
               scanner.cause);
    }
    json_scanner_free(&scanner);
    return handled;
}

/*
 * Parse an object without its managedFields. They are half of a typical object's text, and parsing
 * is the slowest step of an audit.
 */
static json_t *parse_around_managed_fields(const RawObject *object, const char **cause)
{
    size_t after = object->managed_fields_at + object->managed_fields_length;
    Buffer text = {0};
    buffer_reserve(&text, object->length - object->managed_fields_length);
    buffer_add(&text, object->text, object->managed_fields_at);
    buffer_add_text(&text, object->managed_fields_length ? "null" : "");
    buffer_add(&text, object->text + after, object->length - after);
    json_t *json = json_text_parse(text.bytes, text.length, LAST_KEY_WINS, cause);
    json_object_del(json_object_get(json, "metadata"), "managedFields");
    buffer_free(&text);
    return json;
}

/* A tool that knows only floats writes 3 as 3.0. The YAML reader and kubectl take that for 3. */
static void make_whole_floats_integers(json_t *json)
{
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        json_t *value = json_object_iter_value(at);
        if (json_is_real(value))
            json_object_iter_set_new(json, at, json_text_number(json_real_value(value)));
        else
            make_whole_floats_integers(value);
    }
    size_t i;
    json_t *item;
    json_array_foreach (json, i, item)
        if (json_is_real(item))
            json_array_set_new(json, i, json_text_number(json_real_value(item)));
        else
            make_whole_floats_integers(item);
}

static void fill_in(json_t *json, const char *key, const char *value)
{
    if (*value && !*text_at(json, key))
        json_object_set_new(json, key, json_of_text(value));
}

json_t *raw_object_parse(const RawObject *object, bool with_managed_fields, Failure *failure)
{
    const char *cause = NULL;
    json_t *json = with_managed_fields
                       ? json_text_parse(object->text, object->length, LAST_KEY_WINS, &cause)
                       : parse_around_managed_fields(object, &cause);
    if (json_is_object(json)) {
        if (*object->file)
            make_whole_floats_integers(json);
        fill_in(json, "apiVersion", object->api_version);
        fill_in(json, "kind", object->kind);
        return json;
    }
    failed(failure, "%s %s%s%s: %s", object->kind, object->namespace, *object->namespace ? "/" : "",
           object->name, json ? "expected an object" : cause);
    if (*object->file)
        failed(failure, "%s:%d: %s", object->file, object->position.line, failure->message);
    json_decref(json);
    return NULL;
}
