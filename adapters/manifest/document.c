/* Reads a file that holds a single YAML or JSON document. */
#include "manifest/document.h"

#include "manifest/json_text.h"
#include "manifest/yaml_tree.h"

#include <errno.h>

/* Returns NULL unless the whole text is JSON. The caller then tries YAML, which explains errors. */
static json_t *read_json(Source *source, RepeatedKeys repeats)
{
    if (!source_looks_like_json(source))
        return NULL;
    Slice text = source_peek(source, MAX_OBJECT_SIZE + 1);
    const char *cause = NULL;
    if (text.length > MAX_OBJECT_SIZE)
        return NULL;
    return json_text_parse(text.bytes, text.length, repeats, &cause);
}

static json_t *read_yaml(Source *source, RepeatedKeys repeats, Fault *fault)
{
    YamlEvents events;
    yaml_events_open(&events, source, (Position){1, 1});
    YamlTree tree = {.events = &events, .repeats = repeats};
    json_t *document = json_null();
    while (!is_faulty(&events.fault) && yaml_events_next_document(&events)) {
        Position position = yaml_events_position(&events);
        json_t *next = yaml_tree_value(&tree);
        yaml_tree_end_document(&tree);
        if (json_is_null(document)) {
            document = next;
        } else if (!json_is_null(next)) {
            fault_at(&events.fault, position, "a second document starts here; only one is allowed");
            json_decref(next);
        }
    }
    *fault = events.fault;
    yaml_events_close(&events);
    return document;
}

static json_t *read_document(const char *name, Source *source, RepeatedKeys repeats,
                             Failure *failure)
{
    Fault fault = {0};
    json_t *document = read_json(source, repeats);
    if (!document)
        document = read_yaml(source, repeats, &fault);
    source_free(source);
    if (!source->error && !is_faulty(&fault))
        return document;
    if (source->error)
        failed(failure, "%s: cannot read it: %s", name, strerror(source->error));
    else
        failed(failure, "%s:%d:%d: %s", name, fault.position.line, fault.position.column,
               fault.cause);
    json_decref(document);
    return NULL;
}

json_t *document_parse(const char *name, const char *bytes, size_t length, RepeatedKeys repeats,
                       Failure *failure)
{
    Source source = {.memory = bytes, .memory_length = length};
    return read_document(name, &source, repeats, failure);
}

json_t *document_load(const char *path, RepeatedKeys repeats, Failure *failure)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        failed(failure, "%s: cannot read it: %s", path, strerror(errno));
        return NULL;
    }
    json_t *document = read_document(path, &(Source){.file = file}, repeats, failure);
    fclose(file);
    return document;
}
