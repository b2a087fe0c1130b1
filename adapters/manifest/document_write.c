/* Writes a JSON value as YAML, quoting each string that a reader could take for something else. */
#include "manifest/document.h"

#include "manifest/yaml_scalar.h"
#include "support/terminal.h"

#include <ctype.h>

/* Some YAML readers, though not kubectl, take such text for a date, a time or a special key. */
static bool is_special_elsewhere(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    bool date = digits == 4 && text[4] == '-' && isdigit((unsigned char)text[5]);
    return date || (digits > 0 && text[digits] == ':') || same_text(text, "=");
}

/* Whether the text holds a non-ASCII control character, line break or mark of text direction. */
static bool has_wide_control(const char *text)
{
    unsigned code_point;
    for (; *text; text++)
        if (control_length(text, &code_point) > 1)
            return true;
    return false;
}

/*
 * libyaml writes the marks of text direction as they are, which could mislead on a terminal.
 * style_of() has put them in double quotes, so they can be escaped here.
 */
static int write_visibly(void *out, unsigned char *bytes, size_t size)
{
    for (size_t at = 0; at < size;) {
        unsigned code_point;
        size_t length =
            bytes[at] == 0xE2 ? control_length((const char *)bytes + at, &code_point) : 0;
        if (length)
            fprintf(out, "\\u%04X", code_point);
        else
            fputc(bytes[at], out);
        at += length ? length : 1;
    }
    return !ferror(out);
}

/* libyaml falls back on quotes by itself where the syntax needs them. */
static yaml_scalar_style_t style_of(const char *text, size_t length)
{
    if (!yaml_scalar_stays_text(text) || same_text(text, "<<") || is_special_elsewhere(text) ||
        has_wide_control(text))
        return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    if (!strchr(text, '\n'))
        return YAML_ANY_SCALAR_STYLE;
    /* After a block that ends in a blank line, libyaml would write "...". */
    bool ends_blank = text[length - 1] == '\n' && (length == 1 || text[length - 2] == '\n');
    return ends_blank ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_LITERAL_SCALAR_STYLE;
}

/* Once libyaml has failed it must not be used again. A write error stays on the FILE. */
static void emit(yaml_emitter_t *emitter, yaml_event_t *event, int initialized)
{
    if (initialized && emitter->error == YAML_NO_ERROR)
        yaml_emitter_emit(emitter, event);
    else if (initialized)
        yaml_event_delete(event);
}

static void emit_scalar(yaml_emitter_t *emitter, const char *text, size_t length,
                        yaml_scalar_style_t style)
{
    yaml_event_t event;
    emit(emitter, &event,
         yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, (int)length,
                                      true, true, style));
}

static void emit_string(yaml_emitter_t *emitter, const char *text, size_t length)
{
    emit_scalar(emitter, text, length, style_of(text, length));
}

static void emit_value(yaml_emitter_t *emitter, const json_t *json);

static void emit_map(yaml_emitter_t *emitter, const json_t *map)
{
    yaml_event_t event;
    emit(emitter, &event,
         yaml_mapping_start_event_initialize(&event, NULL, NULL, true, YAML_BLOCK_MAPPING_STYLE));
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)map, key, value) {
        emit_string(emitter, key, strlen(key));
        emit_value(emitter, value);
    }
    emit(emitter, &event, yaml_mapping_end_event_initialize(&event));
}

static void emit_list(yaml_emitter_t *emitter, const json_t *list)
{
    yaml_event_t event;
    emit(emitter, &event,
         yaml_sequence_start_event_initialize(&event, NULL, NULL, true, YAML_BLOCK_SEQUENCE_STYLE));
    for (size_t i = 0; i < json_array_size(list); i++)
        emit_value(emitter, json_array_get(list, i));
    emit(emitter, &event, yaml_sequence_end_event_initialize(&event));
}

static void emit_value(yaml_emitter_t *emitter, const json_t *json)
{
    if (json_is_object(json)) {
        emit_map(emitter, json);
    } else if (json_is_array(json)) {
        emit_list(emitter, json);
    } else if (json_is_string(json)) {
        emit_string(emitter, json_string_value(json), json_string_length(json));
    } else {
        char *text = yaml_scalar_spelling(json);
        emit_scalar(emitter, text, strlen(text), YAML_PLAIN_SCALAR_STYLE);
        free(text);
    }
}

void document_write(FILE *out, const json_t *json)
{
    yaml_emitter_t emitter;
    if (!yaml_emitter_initialize(&emitter))
        return;
    yaml_emitter_set_output(&emitter, write_visibly, out);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    yaml_event_t event;
    emit(&emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
    emit(&emitter, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true));
    emit_value(&emitter, json);
    emit(&emitter, &event, yaml_document_end_event_initialize(&event, true));
    emit(&emitter, &event, yaml_stream_end_event_initialize(&event));
    yaml_emitter_delete(&emitter);
}
