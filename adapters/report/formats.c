/* Maps the name of each output format to the function that writes it. */
#include "report/formats.h"

static const struct {
    const char *name;
    Format write;
} formats[] = {
    {"text", write_text},
    {"json", write_json},
    {"kubectl", write_kubectl},
    {"junit", write_junit},
    {"prometheus", write_prometheus},
    {"table", write_table},
    {"sarif", write_sarif},
    {"policyreport", write_policy_reports},
    {"markdown", write_plan_markdown},
};

Format format_named(const char *name)
{
    for (size_t i = 0; i < LENGTH_OF(formats); i++)
        if (equal(formats[i].name, name))
            return formats[i].write;
    return NULL;
}

char *label_of(const json_t *entry)
{
    const char *namespace = text_at(entry, "namespace");
    return xprintf("%s %s%s%s", text_at(entry, "kind"), namespace, *namespace ? "/" : "",
                   text_at(entry, "name"));
}

char *label_in_context(const json_t *entry)
{
    const char *context = text_at(entry, "context");
    char *label = label_of(entry);
    char *whole = xprintf("%s%s%s", label, *context ? " in " : "", context);
    free(label);
    return whole;
}

char *because_of(const json_t *finding)
{
    Buffer fields = {0};
    size_t i;
    const json_t *field;
    json_array_foreach (json_at(finding, "because"), i, field)
        buffer_printf(&fields, "%s%s", i ? ", " : "", json_string_value(field));
    return buffer_take(&fields);
}

/* A dashboard has room for a short value only, and the JSON report has them all. */
static void add_value(Buffer *sentence, const char *label, const json_t *value)
{
    enum { LONGEST_VALUE = 200 };
    char *text = value ? must(json_dumps(value, JSON_ENCODE_ANY)) : NULL;
    if (text && strlen(text) <= LONGEST_VALUE)
        buffer_printf(sentence, "; %s %s", label, text);
    free(text);
}

char *finding_sentence(const json_t *object, const json_t *finding)
{
    Buffer sentence = {0};
    const char *path = text_at(finding, "path");
    char *because = because_of(finding);
    buffer_printf(&sentence, "%s %s: %s is %s%s%s", text_at(object, "kind"),
                  text_at(object, "name"), *path ? path : "the whole object",
                  text_at(finding, "type"), *because ? ", because of " : "", because);
    if (*path) {
        add_value(&sentence, "wants", json_at(finding, "expected"));
        add_value(&sentence, "has", json_at(finding, "actual"));
    }
    free(because);
    return buffer_take(&sentence);
}
