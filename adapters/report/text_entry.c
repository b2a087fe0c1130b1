/* Writes one resource as text: what was expected and why, what was found, and what to do. */
#include "report/formats.h"
#include "support/terminal.h"

enum { WIDEST_VALUE = 150, LEAD_IN = 40 };

static void put_word(FILE *out, const char *indent, const char *word)
{
    static const char *const colours[][2] = {
        {"drifted", "1;31"}, {"error", "1;31"}, {"blocked", "1;33"}, {"in-sync", "32"},
        {"missing", "32"},   {"changed", "33"}, {"extra", "31"},     {"applied", "32"},
        {"reverted", "31"},  {"refused", "31"}, {"withheld", "33"},  {"unknown", "31"},
        {"adds", "32"},      {"changes", "33"}, {"removes", "31"},
    };
    const char *colour = "2";
    for (size_t i = 0; i < LENGTH_OF(colours); i++)
        colour = equal(colours[i][0], word) ? colours[i][1] : colour;
    if (wants_colour(out))
        fprintf(out, "%s\033[%sm%-9s\033[0m ", indent, colour, word);
    else
        fprintf(out, "%s%-9s ", indent, word);
}

static char *as_text(const json_t *value)
{
    return value ? must(json_dumps(value, JSON_ENCODE_ANY)) : xstrdup("nothing");
}

size_t character_start(const char *text, size_t at)
{
    while (at > 0 && (text[at] & 0xC0) == 0x80)
        at--;
    return at;
}

/*
 * Looks for a piece of text from `*at` on, and moves `*at` past as much of its start as is there.
 * Returns whether all of it was.
 */
static bool skip_piece(const char **at, const char *piece, size_t length)
{
    size_t matched = 0;
    for (const char *found = *at; matched < length;) {
        if (!(found = memmem(found, strlen(found), piece, matched + 1)))
            break;
        while (matched < length && found[matched] == piece[matched])
            matched++;
        *at = found + matched;
    }
    return matched == length;
}

/* In a wanted value, "..." stands for any text, so the pieces around it are looked for in turn. */
static size_t start_of_difference(const char *value, const char *other)
{
    static const char any[] = "...";
    const char *at = value;
    for (; *at && *at == *other; other++)
        at++;
    while (has_prefix(other, any)) {
        other += strlen(any);
        const char *end = strstr(other, any);
        size_t length = end ? (size_t)(end - other) : strlen(other);
        if (!skip_piece(&at, other, length))
            break;
        other += length;
    }
    return (size_t)(at - value);
}

/* A long value is cut down to the part where it differs from the other. */
static void put_value(FILE *out, const char *label, const char *value, const char *other,
                      const char *manager, bool whole)
{
    size_t length = strlen(value);
    size_t start = !whole && length > WIDEST_VALUE ? start_of_difference(value, other) : 0;
    start = character_start(value, start > LEAD_IN && start < length ? start - LEAD_IN : 0);
    size_t end = whole || length - start <= WIDEST_VALUE
                     ? length
                     : character_start(value, start + WIDEST_VALUE);
    put_line(out, "      %-8s%s%.*s%s%s%s", label, start ? "..." : "", (int)(end - start),
             value + start, end < length ? "..." : "", *manager ? ", written by " : "", manager);
}

static void put_because(FILE *out, const json_t *finding)
{
    char *fields = because_of(finding);
    if (*fields)
        put_line(out, "      because %s", fields);
    free(fields);
}

void write_text_finding(FILE *out, const json_t *finding, const ReportStyle *style)
{
    const char *path = text_at(finding, "path");
    char *expected = as_text(json_at(finding, "expected"));
    char *actual = as_text(json_at(finding, "actual"));
    put_word(out, "    ", text_at(finding, "type"));
    put_line(out, "%s", *path ? path : "the whole object");
    put_because(out, finding);
    if (*path && (json_at(finding, "expected") || json_at(finding, "actual"))) {
        bool is_unknown =
            !json_at(finding, "expected") && equal(text_at(finding, "type"), "changed");
        put_value(out, "wants", is_unknown ? "a value that is not known" : expected, actual, "",
                  style->verbose);
        put_value(out, "has", actual, expected, text_at(finding, "manager"), style->verbose);
    }
    if (json_at(finding, "message"))
        put_line(out, "      note    %s", text_at(finding, "message"));
    if (json_at(finding, "time"))
        put_line(out, "      edited  by %s, at %s or before", text_at(finding, "manager"),
                 text_at(finding, "time"));
    if (json_at(finding, "acceptWith")) {
        char *waiver = must(json_dumps(json_at(finding, "acceptWith"), JSON_PRESERVE_ORDER));
        put_line(out, "      waiver  %s", waiver);
        free(waiver);
    }
    if (json_at(finding, "dataLoss"))
        put_line(out, "      risk    %s", text_at(finding, "dataLoss"));
    free(expected);
    free(actual);
}

static void put_notes(FILE *out, const char *indent, const json_t *holder, bool all)
{
    size_t i;
    const json_t *note;
    json_array_foreach (json_at(holder, "notes"), i, note) {
        const char *path = text_at(note, "path");
        const char *message = text_at(note, "message");
        if (!all && !is_always_shown(note))
            continue;
        put_word(out, indent, text_at(note, "type"));
        put_line(out, "%s%s%s", *path || *message ? path : "the whole object",
                 *path && *message ? ": " : "", message);
    }
}

static bool is_destructive(const json_t *object)
{
    size_t i;
    const json_t *finding;
    json_array_foreach (json_at(object, "findings"), i, finding)
        if (json_at(finding, "destructive"))
            return true;
    return false;
}

static const char *advice_for(const char *action)
{
    static const char *const advice[][2] = {
        {"create", "Restart the operator so that it makes the object, and read its log if not."},
        {"delete", "Delete it once you are sure that nothing uses it."},
        {"recreate", "Delete it and let the operator make it anew. That interrupts the service."},
        {"manual", "Repair by hand the findings that have a note."},
    };
    for (size_t i = 0; i < LENGTH_OF(advice); i++)
        if (equal(advice[i][0], action))
            return advice[i][1];
    return "";
}

/* The plan's step for the object at an index; NULL if it has none. */
static const json_t *step_for(const json_t *entry, size_t index)
{
    size_t i;
    const json_t *step;
    json_array_foreach (json_at(entry, "plan"), i, step)
        if ((size_t)json_integer_value(json_at(step, "object")) == index)
            return step;
    return NULL;
}

static void put_cautions(FILE *out, const json_t *entry, const json_t *step)
{
    size_t i;
    const json_t *each;
    json_array_foreach (json_at(step, "waitsFor"), i, each) {
        const json_t *other =
            json_array_get(json_at(entry, "objects"), (size_t)json_integer_value(each));
        put_word(out, "    ", "after");
        put_line(out, "%s %s, which must be repaired first.", text_at(other, "kind"),
                 text_at(other, "name"));
    }
    json_array_foreach (json_at(step, "undoesEdits"), i, each) {
        put_word(out, "    ", "undoes");
        put_line(out, "A hand edit of %s. --keep-overrides leaves it alone.",
                 json_string_value(each));
    }
}

static void put_next_step(FILE *out, const json_t *object, const json_t *step,
                          const ReportStyle *style)
{
    const char *advice = advice_for(text_at(object, "action"));
    const char *outcome = text_at(object, "outcome");
    const char *reason = text_at(object, "outcomeReason");
    const char *restart =
        json_is_true(json_at(object, "restartsPods")) ? " It restarts the pods." : "";
    const char *loss = is_destructive(object) ? " Data could be lost." : "";
    bool has_patch = json_at(object, "patch") || json_at(object, "patchWithheld");
    if (!*outcome && json_at(step, "withheld")) {
        outcome = "withheld";
        reason = text_at(step, "withheld");
    }
    if (has_patch) {
        put_word(out, "    ", *outcome ? outcome : "next");
        if (*reason)
            put_line(out, "%s", reason);
        else
            put_line(out, "%s%s%s", *outcome ? "The patch." : style->how_to_patch, restart, loss);
    }
    /* Deleting an object that is still in use would stop its pods. */
    if (equal(text_at(object, "action"), "delete") && json_at(step, "withheld") && !*loss) {
        put_word(out, "    ", "next");
        put_line(out, "Do not delete it yet: %s.", text_at(step, "withheld"));
    } else if (*advice) {
        put_word(out, "    ", "next");
        put_line(out, "%s%s", advice, has_patch ? "" : loss);
    }
}

static bool shows_health(const char *health, const ReportStyle *style)
{
    return *health && !equal(health, "Current") &&
           (style->verbose || style->shows_health || equal(health, "Failed"));
}

static const json_t *first_admitted(const json_t *object)
{
    size_t i;
    const json_t *note;
    json_array_foreach (json_at(object, "notes"), i, note)
        if (equal(text_at(note, "type"), "admitted"))
            return note;
    return NULL;
}

static void put_object(FILE *out, const json_t *entry, size_t index, const ReportStyle *style)
{
    const json_t *object = json_array_get(json_at(entry, "objects"), index);
    const char *health = text_at(object, "health.status");
    bool has_drifted = !equal(text_at(object, "action"), "none");
    if (!has_drifted && !first_admitted(object) && !shows_health(health, style) && !style->verbose)
        return;
    put_line(out, "  %s %s", text_at(object, "kind"), text_at(object, "name"));
    size_t i;
    const json_t *finding;
    json_array_foreach (json_at(object, "findings"), i, finding)
        write_text_finding(out, finding, style);
    put_notes(out, "    ", object, style->verbose);
    if (shows_health(health, style)) {
        put_word(out, "    ", "health");
        const char *message = text_at(object, "health.message");
        put_line(out, "%s%s%s", health, *message ? ": " : "", message);
    }
    const json_t *step = step_for(entry, index);
    put_next_step(out, object, step, style);
    put_cautions(out, entry, step);
}

static void put_heading(FILE *out, const json_t *entry, const char *tail)
{
    const char *reason = text_at(entry, "reason");
    char *label = label_in_context(entry);
    put_word(out, "", text_at(entry, "verdict"));
    put_line(out, "%s%s%s%s", label, *reason ? ": " : "", reason, tail);
    free(label);
}

/* An entry's health names the object that it comes from, which may be the resource itself. */
static void put_own_health(FILE *out, const json_t *entry, const ReportStyle *style)
{
    const char *health = text_at(entry, "health.status");
    const char *message = text_at(entry, "health.message");
    char *own = xprintf("%s/%s: ", text_at(entry, "kind"), text_at(entry, "name"));
    if (json_at(entry, "spec") && has_prefix(message, own) && shows_health(health, style)) {
        put_word(out, "  ", "health");
        put_line(out, "%s: %s", health, message + strlen(own));
    }
    free(own);
}

void write_text_entry(FILE *out, const json_t *entry, const ReportStyle *style)
{
    char *release = xprintf(" (release %s)", text_at(entry, "release"));
    put_heading(out, entry, style->verbose && json_at(entry, "release") ? release : "");
    free(release);
    put_notes(out, "  ", entry, style->verbose);
    put_own_health(out, entry, style);
    for (size_t i = 0; i < json_array_size(json_at(entry, "objects")); i++)
        put_object(out, entry, i, style);
}

void write_event_line(FILE *out, const json_t *entry)
{
    Buffer tail = {0};
    size_t i;
    const json_t *object;
    json_array_foreach (json_at(entry, "objects"), i, object) {
        const json_t *findings = json_at(object, "findings");
        const json_t *first =
            json_array_size(findings) ? json_array_get(findings, 0) : first_admitted(object);
        const char *reason = text_at(object, "outcomeReason");
        if (!first)
            continue;
        buffer_printf(&tail, "%s %s %s: %s", tail.length ? ";" : ":", text_at(object, "kind"),
                      text_at(object, "name"), text_at(first, "type"));
        if (*text_at(first, "path"))
            buffer_printf(&tail, " %s", text_at(first, "path"));
        if (json_array_size(findings) > 1)
            buffer_printf(&tail, " and %zu more", json_array_size(findings) - 1);
        if (!json_array_size(findings) && json_at(first, "message"))
            buffer_printf(&tail, " [%s]", text_at(first, "message"));
        if (json_at(object, "outcome"))
            buffer_printf(&tail, " [%s%s%s]", text_at(object, "outcome"), *reason ? ": " : "",
                          reason);
    }
    put_heading(out, entry, tail.length ? tail.bytes : "");
    buffer_free(&tail);
}
