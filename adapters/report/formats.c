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
