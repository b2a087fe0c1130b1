/* Prints each of the server's warnings once, as kubectl does. */
#include "cluster/warnings.h"

#include "cluster/redaction.h"
#include "support/table.h"
#include "support/terminal.h"

#include <pthread.h>
#include <strings.h>

enum { MOST_SHOWN = 100 };

struct Warnings {
    bool hides_messages;
    pthread_mutex_t lock;
    Table shown;
};

Warnings *warnings_new(bool hides_messages)
{
    Warnings *warnings = xcalloc(1, sizeof *warnings);
    warnings->hides_messages = hides_messages;
    pthread_mutex_init(&warnings->lock, NULL);
    return warnings;
}

void warnings_free(Warnings *warnings)
{
    table_clear(&warnings->shown);
    pthread_mutex_destroy(&warnings->lock);
    free(warnings);
}

/* The text of a header such as `Warning: 299 - "a \"b\""`. The caller frees it. */
static char *quoted_text(const char *header)
{
    Buffer text = {0};
    for (const char *at = strchr(header, '"'); at && *++at && *at != '"';) {
        at += *at == '\\' && at[1];
        buffer_add(&text, at, 1);
    }
    return buffer_take(&text);
}

/* A warning about a write may quote the object. One about a read knows of no object. */
static char *without_values(const Warnings *warnings, const char *text, const char *patch)
{
    if (warnings->hides_messages)
        return xstrdup("a run without --hide-values gives its message");
    if (!patch)
        return xstrdup(text);
    json_t *parsed = json_loads(patch, JSON_ALLOW_NUL, NULL);
    Buffer shown = {0};
    buffer_add_redacted(&shown, text, parsed);
    json_decref(parsed);
    return buffer_take(&shown);
}

static void show_once(Warnings *warnings, const char *message)
{
    pthread_mutex_lock(&warnings->lock);
    if (warnings->shown.count < MOST_SHOWN && !table_get(&warnings->shown, message)) {
        table_set(&warnings->shown, message, warnings);
        complain("warning from the server: %s", message);
    }
    pthread_mutex_unlock(&warnings->lock);
}

void warnings_take_header(Warnings *warnings, const char *line, size_t length, const char *patch)
{
    static const char start[] = "Warning: 299 ";
    if (length < strlen(start) || strncasecmp(line, start, strlen(start)) != 0)
        return;
    char *header = xstrndup(line, length);
    char *text = quoted_text(header);
    char *message = without_values(warnings, text, patch);
    if (*text)
        show_once(warnings, message);
    free(message);
    free(text);
    free(header);
}
