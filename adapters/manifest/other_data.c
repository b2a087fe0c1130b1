/* Looks for apiVersion and kind in the places where a manifest has them, without building a tree.
 */
#include "manifest/other_data.h"

#include "manifest/json_text.h"
#include "manifest/yaml_events.h"

/* An object may be a document, or an item of a document that is an array or has `items`. */
typedef enum { DOCUMENT, ITEMS, ITEM, ELSEWHERE } Place;

static const char *scalar_of(const YamlEvents *events)
{
    const yaml_event_t *event = &events->event;
    return event->type == YAML_SCALAR_EVENT ? (const char *)event->data.scalar.value : NULL;
}

/* An apiVersion alone makes no manifest, since a Chart.yaml has one too. */
enum { HAS_VERSION = 1, HAS_BODY = 2, IS_MANIFEST = HAS_VERSION | HAS_BODY };

/* A merge key may bring in any other key. A key that is no scalar is a Helm template's "{{". */
static unsigned signs_of_manifest(const char *key)
{
    if (!key || same_text(key, "<<") || strcasecmp(key, "kind") == 0)
        return IS_MANIFEST;
    if (strcasecmp(key, "apiVersion") == 0)
        return HAS_VERSION;
    return strcasecmp(key, "metadata") == 0 || same_text(key, "spec") || same_text(key, "items")
               ? HAS_BODY
               : 0;
}

static bool is_other_value(YamlEvents *events, Place place, int depth);

static bool is_other_map(YamlEvents *events, Place place, int depth)
{
    unsigned signs = 0;
    while (yaml_events_next_child(events)) {
        const char *key = scalar_of(events);
        signs |= place == DOCUMENT || place == ITEM ? signs_of_manifest(key) : 0;
        if (signs == IS_MANIFEST)
            return false;
        Place inner = place == DOCUMENT && same_text(key, "items") ? ITEMS : ELSEWHERE;
        if (!is_other_value(events, ELSEWHERE, depth + 1) || !yaml_events_next(events) ||
            !is_other_value(events, inner, depth + 1))
            return false;
    }
    return !events->broken;
}

static bool is_other_array(YamlEvents *events, Place place, int depth)
{
    Place inner = place == DOCUMENT || place == ITEMS ? ITEM : ELSEWHERE;
    while (yaml_events_next_child(events))
        if (!is_other_value(events, inner, depth + 1))
            return false;
    return !events->broken;
}

static bool is_other_value(YamlEvents *events, Place place, int depth)
{
    if (events->broken || depth > MAX_FILE_NESTING)
        return false;
    /* Nothing is kept, so the file may be larger than any object. */
    yaml_events_renew_limit(events);
    if (events->event.type == YAML_MAPPING_START_EVENT)
        return is_other_map(events, place, depth);
    if (events->event.type == YAML_SEQUENCE_START_EVENT)
        return is_other_array(events, place, depth);
    /* A manifest with no space after its colons is one long scalar, and an alias may be anything.
     */
    const char *text = scalar_of(events);
    return place == ELSEWHERE || (text && !strstr(text, "apiVersion"));
}

static bool is_other_yaml(Source *source)
{
    YamlEvents events;
    bool is_other = true;
    yaml_events_open(&events, source, (Position){1, 1});
    while (is_other && yaml_events_next_document(&events))
        is_other = is_other_value(&events, DOCUMENT, 0);
    yaml_events_close(&events);
    source_free(source);
    return is_other;
}

/* Writing the value again removes the escapes of UTF-16 pairs, which YAML does not have. */
static bool is_other_json_value(const JsonScanner *scanner)
{
    const char *cause = NULL;
    json_t *value =
        json_scanner_excess(scanner)
            ? NULL
            : json_text_parse(scanner->text.bytes, scanner->text.length, LAST_KEY_WINS, &cause);
    char *text = value ? json_dumps(value, 0) : NULL;
    bool is_other = text && is_other_yaml(&(Source){.memory = text, .memory_length = strlen(text)});
    free(text);
    json_decref(value);
    return is_other;
}

/* Most JSON is also YAML. This is for the rest, such as a log with a value on each line. */
static bool is_other_json(Source *source)
{
    JsonScanner scanner = {0};
    bool is_other = true;
    bool is_in_value = false;
    for (Slice text; is_other && (text = source_peek(source, 1)).length;) {
        source->offset += text.length;
        Cursor cursor = {text.bytes, text.bytes + text.length, source->offset};
        while (is_other && (is_in_value ? cursor.at < cursor.end : cursor_skip_space(&cursor))) {
            if (!is_in_value)
                json_scanner_reset(&scanner);
            ScannerResult result = json_scanner_feed(&scanner, &cursor);
            is_in_value = result == SCANNER_NEEDS_MORE;
            is_other = is_in_value || (result == SCANNER_DONE && is_other_json_value(&scanner));
        }
    }
    json_scanner_free(&scanner);
    source_free(source);
    return is_other && !is_in_value;
}

static bool holds_from_start(FILE *file, bool (*test)(Source *))
{
    Source source = {.file = file};
    bool holds = test(&source) && !source.error;
    return fseek(file, 0, SEEK_SET) == 0 && holds;
}

bool is_other_data(FILE *file)
{
    return holds_from_start(file, is_other_yaml) || holds_from_start(file, is_other_json);
}
