/* Reads an operator's log for crashes and complaints. */
#include "sandbox/logs.h"

#include "recording/hiding.h"

#include <ctype.h>

enum { EXCERPT_LINES = 16, LONGEST_LINE = 400 };

#define CAUGHT_PANIC "Observed a panic"

bool shows_caught_panic(const char *log)
{
    return strstr(log, CAUGHT_PANIC) != NULL;
}

static const char *line_start(const char *log, const char *at)
{
    while (at > log && at[-1] != '\n')
        at--;
    return at;
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

/* Go names the cause before a long stack, where most other languages end with it. */
static const char *panic_in(const char *log)
{
    if (has_prefix(log, "panic: "))
        return log;
    const char *at = strstr(log, "\npanic: ");
    at = at ? at + 1 : strstr(log, CAUGHT_PANIC);
    return at ? line_start(log, at) : NULL;
}

static void add_shortened(Buffer *text, const char *line)
{
    size_t length = strcspn(line, "\n"), shown = length < LONGEST_LINE ? length : LONGEST_LINE;
    while (shown < length && (line[shown] & 0xC0) == 0x80 && shown)
        shown--;
    for (size_t i = 0; i < shown; i++) {
        /* Colour codes would be shown as text. */
        if (has_prefix(line + i, "\033["))
            i += 2 + strspn(line + i + 2, "0123456789;");
        else
            buffer_add(text, line[i] == '\t' ? "    " : line + i, line[i] == '\t' ? 4 : 1);
    }
    buffer_add_text(text, shown < length ? "..." : "");
}

char *log_excerpt(const char *log)
{
    const char *start = panic_in(log);
    if (!start) {
        start = log + strlen(log);
        for (int i = 0; i < EXCERPT_LINES && start > log; i++)
            start = line_start(log, start - 1);
    }
    Buffer excerpt = {0};
    for (int i = 0; i < EXCERPT_LINES && *start; i++, start = next_line(start)) {
        add_shortened(&excerpt, start);
        buffer_add_text(&excerpt, "\n");
    }
    return buffer_take(&excerpt);
}

/* The first frame that is in neither Go's runtime nor a library, whose paths have a version. */
static char *go_crash_site(const char *stack)
{
    for (const char *at = stack; (at = strstr(at, ".go:")); at++) {
        const char *start = at;
        while (start > stack && !strchr(" \t\n\\", start[-1]))
            start--;
        char *path = xstrndup(start, (size_t)(at - start) + 4 + strspn(at + 4, "0123456789"));
        bool is_own = strchr(path, '/') && !strstr(path, "runtime/") && !strchr(path, '@') &&
                      !strstr(path, "vendor/");
        char *site = is_own ? xstrdup(strrchr(path, '/') + 1) : NULL;
        free(path);
        if (site)
            return site;
    }
    return xstrdup("");
}

/* Python prints the innermost frame last. */
static char *python_crash_site(const char *log)
{
    const char *last = NULL;
    for (const char *at = log; (at = strstr(at, "\", line ")); at++)
        last = at;
    if (!last)
        return xstrdup("");
    const char *file = last, *line = last + strlen("\", line ");
    while (file > log && !strchr("/\"", file[-1]))
        file--;
    return xprintf("%.*s:%.*s", (int)(last - file), file, (int)strspn(line, "0123456789"), line);
}

char *crash_site(const char *log)
{
    const char *panic = panic_in(log);
    return panic ? go_crash_site(panic) : python_crash_site(log);
}

static char *plain_words_of(const char *line)
{
    static const char separators[] = "\n \t\",=:\033";
    Buffer words = {0};
    while (*(line += strspn(line, separators + 1)) && *line != '\n') {
        size_t length = strcspn(line, separators), letters = 0;
        /* A colour code ends with "m", and runs into the word that it colours. */
        size_t code = *line == '[' ? strspn(line + 1, "0123456789;") + 2 : 0;
        while (code + letters < length && isalpha((unsigned char)line[code + letters]))
            letters++;
        if (code + letters == length)
            buffer_printf(&words, "%.*s ", (int)letters, line + code);
        line += length;
    }
    return buffer_take(&words);
}

json_t *errors_in(const char *log)
{
    json_t *errors = json_object();
    for (const char *line = log; *line; line = next_line(line)) {
        Buffer shown = {0};
        add_shortened(&shown, line);
        char *words = plain_words_of(line);
        /* A conflict over a resourceVersion is part of normal work. */
        if (strcasestr(words, "error") && !strstr(words, "has been modified"))
            json_object_set_new(errors, words, json_of_text(shown.bytes));
        free(words);
        buffer_free(&shown);
    }
    return errors;
}

json_t *variables_as_map(const char *const *variables)
{
    json_t *map = json_object();
    for (; variables && *variables; variables++) {
        char *name = xstrndup(*variables, strcspn(*variables, "="));
        const char *value = *variables + strlen(name);
        json_object_set_new(map, name, json_of_text(*value ? value + 1 : value));
        free(name);
    }
    return map;
}

char *text_hiding_secrets(const char *text, const json_t *holders)
{
    json_t *plain = json_of_text(text);
    json_t *hidden = must(copy_hiding_secrets(plain, holders, TEXTS_ARE_MESSAGES));
    char *copy = xstrdup(json_string_value(hidden));
    json_decref(hidden);
    json_decref(plain);
    return copy;
}
