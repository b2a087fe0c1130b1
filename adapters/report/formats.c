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
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (same_text(formats[i].name, name))
            return formats[i].write;
    return NULL;
}

char *label_of(Identity object)
{
    return xprintf("%s %s%s%s", object.kind, object.namespace, *object.namespace ? "/" : "",
                   object.name ? object.name : "");
}

char *label_in_context(const Report *report)
{
    const char *context = report->context;
    char *label = label_of(report->identity);
    char *whole = xprintf("%s%s%s", label, *context ? " in " : "", context);
    free(label);
    return whole;
}

char *because_of(const json_t *fields)
{
    Buffer text = {0};
    const json_t *field;
    EACH_ITEM (field, fields)
        buffer_printf(&text, "%s%s", field_index ? ", " : "", json_string_value(field));
    return buffer_take(&text);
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

char *finding_sentence(const ReportObject *object, const ReportFinding *finding)
{
    Buffer sentence = {0};
    const char *path = finding->path;
    char *because = because_of(finding->because);
    buffer_printf(&sentence, "%s %s: %s is %s%s%s", object->identity.kind, object->identity.name,
                  *path ? path : "the whole object", finding_words[finding->type],
                  *because ? ", because of " : "", because);
    if (*path) {
        add_value(&sentence, "wants", finding->expected);
        add_value(&sentence, "has", finding->actual);
    }
    free(because);
    return buffer_take(&sentence);
}
