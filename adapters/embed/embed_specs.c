/*
 * A build tool that prints spec files as C arrays, so that they can be compiled in. It prints
 * compact JSON for the library, or with --as-written the original text for the command line.
 */
#include "manifest/document.h"

enum { BYTES_PER_LINE = 24 };

static void print_bytes(int index, const char *bytes)
{
    printf("static const unsigned char spec_%d[] = {", index);
    for (size_t i = 0; bytes[i]; i++)
        printf("%s%d,", i % BYTES_PER_LINE ? "" : "\n", (unsigned char)bytes[i]);
    printf("0};\n");
}

static char *read_text(const char *path)
{
    char *text = NULL;
    size_t capacity = 0;
    FILE *file = fopen(path, "r");
    if (file) {
        if (getdelim(&text, &capacity, '\0', file) < 0 && text)
            *text = '\0';
        fclose(file);
    }
    return text ? text : xstrdup("");
}

int main(int argc, char **argv)
{
    bool as_written = argc > 1 && same_text(argv[1], "--as-written");
    Buffer rows = {0};
    printf("/* Generated from specs/. */\n#include \"%s\"\n\n",
           as_written ? "cli/spec_sources.h" : "derive/spec.h");
    for (int i = 1 + as_written; i < argc; i++) {
        Failure failure;
        json_t *spec = document_load(argv[i], REPEATED_KEY_FAILS, &failure);
        if (!spec) {
            fprintf(stderr, "%s\n", failure.message);
            buffer_free(&rows);
            return 1;
        }
        char *text = as_written ? read_text(argv[i]) : json_dumps(spec, JSON_COMPACT);
        print_bytes(i, text);
        buffer_printf(&rows, "{\"%s\", spec_%d, sizeof spec_%d - 1},\n", text_at(spec, "name"), i,
                      i);
        free(text);
        json_decref(spec);
    }
    buffer_add_text(&rows, "{0}");
    printf("const %s[] = {\n%s};\n",
           as_written ? "SpecSource spec_sources" : "BuiltinSpec builtin_specs", rows.bytes);
    buffer_free(&rows);
    return fflush(stdout) != 0;
}
