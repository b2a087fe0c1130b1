/* Reads an operator's log for crashes and complaints. */
#include "sandbox/logs.h"

#include "recording/hiding.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXCERPT_LINES = 16, LONGEST_LINE = 400 };
enum { LOG_BYTES = 64 << 10, LOG_BLOCK = 16 << 10, PANIC_BYTES = 8 << 10 };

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
    if (starts_with(log, "panic: "))
        return log;
    const char *at = strstr(log, "\npanic: ");
    at = at ? at + 1 : strstr(log, CAUGHT_PANIC);
    return at ? line_start(log, at) : NULL;
}

bool shows_panic(const char *log)
{
    return panic_in(log) || strstr(log, "Traceback (most recent call last)") ||
           strstr(log, "panicked at") || strstr(log, "Exception in thread");
}

static void add_shortened(Buffer *text, const char *line)
{
    size_t length = strcspn(line, "\n"), shown = length < LONGEST_LINE ? length : LONGEST_LINE;
    while (shown < length && (line[shown] & 0xC0) == 0x80 && shown)
        shown--;
    for (size_t i = 0; i < shown; i++) {
        /* Colour codes would be shown as text. */
        if (starts_with(line + i, "\033["))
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

char *crash_type(const char *log)
{
    const char *panic = panic_in(log);
    if (panic)
        return plain_words_of(panic);
    const char *last = *log ? line_start(log, log + strlen(log) - 1) : log;
    return xstrndup(last, strcspn(last, ":\n"));
}

char *plain_words_of(const char *line)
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

/* klog starts such a line with an E and the date. */
static bool reports_error(const char *line, const char *words)
{
    return strcasestr(words, "error") || (*line == 'E' && strspn(line + 1, "0123456789") == 4);
}

/* A conflict over a resourceVersion is part of normal work. */
static bool reports_conflict(const char *line)
{
    static const char conflict[] = "the object has been modified";
    return memmem(line, strcspn(line, "\n"), conflict, strlen(conflict)) != NULL;
}

/* A structured log gives the error after its context, where shortening the line would cut it off.
 */
static void add_with_error(Buffer *text, const char *line)
{
    static const char key[] = "\"error\":";
    size_t length = strcspn(line, "\n");
    const char *error = length > LONGEST_LINE ? memmem(line, length, key, strlen(key)) : NULL;
    if (error && error - line > LONGEST_LINE / 2) {
        char *start =
            xstrndup(line, strcspn(line, "{") < LONGEST_LINE / 2 ? strcspn(line, "{") : 0);
        add_shortened(text, start);
        buffer_add_text(text, "... ");
        free(start);
        line = error;
    }
    add_shortened(text, line);
}

json_t *errors_in(const char *log)
{
    json_t *errors = json_object();
    for (const char *line = log; *line; line = next_line(line)) {
        Buffer shown = {0};
        add_with_error(&shown, line);
        char *words = plain_words_of(line);
        if (reports_error(line, words) && !reports_conflict(line))
            json_object_set_new(errors, words, json_of_text(shown.bytes));
        free(words);
        buffer_free(&shown);
    }
    return errors;
}

char *kind_lacked_in(const char *log)
{
    static const char lead[] = "no matches for kind ";
    const char *at = strstr(log, lead);
    if (!at)
        return NULL;
    const char *kind = at + strlen(lead) + strspn(at + strlen(lead), "\\\"");
    const char *rest = kind + strcspn(kind, "\\\" \n");
    int length = (int)(rest - kind);
    rest += strspn(rest, "\\\"");
    /* The rest of a line that seems to hold a secret is masked. */
    if (!starts_with(rest, " in version ") || starts_with(rest, " in version *"))
        return xprintf("%.*s", length, kind);
    rest += strlen(" in version ");
    rest += strspn(rest, "\\\"");
    return xprintf("%.*s in %.*s", length, kind, (int)strcspn(rest, "\\\" \n"), rest);
}

/* ---- A log that is still being written ---- */

static char *read_part(int file, off_t start, size_t limit)
{
    char *bytes = xcalloc(limit + 1, 1);
    ssize_t length = pread(file, bytes, limit, start);
    for (ssize_t i = 0; i < length; i++)
        if (!bytes[i])
            bytes[i] = ' ';
    return bytes;
}

/* Each look takes in the start of the next block too, so a panic is seen with its stack. */
void log_trim(TrimmedLog *log, int file)
{
    struct stat facts;
    if (fstat(file, &facts) != 0)
        return;
    off_t start = log->dropped;
    for (; facts.st_size - log->dropped > LOG_BYTES; log->dropped += LOG_BLOCK) {
        char *block = log->panic ? NULL : read_part(file, log->dropped, LOG_BLOCK + PANIC_BYTES);
        const char *panic = block ? panic_in(block) : NULL;
        if (panic && panic - block < LOG_BLOCK)
            log->panic = xstrndup(panic, strnlen(panic, PANIC_BYTES));
        free(block);
    }
    if (log->dropped > start)
        fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, log->dropped);
}

char *log_take(TrimmedLog *log, const Process *process)
{
    if (process->pid)
        log_trim(log, process->log);
    char *end = process_take_log(process, LOG_BYTES);
    /* What was dropped reads as spaces. */
    const char *kept = log->dropped ? end + strspn(end, " ") : end;
    size_t whole =
        log->panic ? (size_t)(line_start(log->panic, strchr(log->panic, 0)) - log->panic) : 0;
    char *text = log->panic
                     ? xprintf("%.*s\n%s", (int)(whole ? whole - 1 : PANIC_BYTES), log->panic, kept)
                     : xstrdup(kept);
    free(end);
    free(log->panic);
    *log = (TrimmedLog){0};
    return text;
}

/* ---- Secrets ---- */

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
