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
    for (size_t i = 0; i < COUNT_OF(colours); i++)
        colour = same_text(colours[i][0], word) ? colours[i][1] : colour;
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
    while (starts_with(other, any)) {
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

void write_text_finding(FILE *out, const char *word, const ReportFinding *finding,
                        const ReportStyle *style)
{
    const char *path = finding->path;
    char *expected = as_text(finding->expected);
    char *actual = as_text(finding->actual);
    put_word(out, "    ", word);
    put_line(out, "%s", *path ? path : "the whole object");
    char *fields = because_of(finding->because);
    if (*fields)
        put_line(out, "      because %s", fields);
    free(fields);
    if (*path && (finding->expected || finding->actual)) {
        bool is_unknown = !finding->expected && finding->type == FINDING_CHANGED;
        put_value(out, "wants", is_unknown ? "a value that is not known" : expected, actual, "",
                  style->verbose);
        put_value(out, "has", actual, expected, finding->manager, style->verbose);
    }
    if (*finding->message)
        put_line(out, "      note    %s", finding->message);
    if (*finding->time)
        put_line(out, "      edited  by %s, at %s or before", finding->manager, finding->time);
    if (finding->accept_with) {
        char *waiver = must(json_dumps(finding->accept_with, JSON_PRESERVE_ORDER));
        put_line(out, "      waiver  %s", waiver);
        free(waiver);
    }
    if (*finding->data_loss)
        put_line(out, "      risk    %s", finding->data_loss);
    free(expected);
    free(actual);
}

static void put_notes(FILE *out, const char *indent, Notes notes, bool all)
{
    EACH_IN (note, notes) {
        const char *path = note->path;
        const char *message = note->message;
        if (!all && !is_always_shown(note))
            continue;
        put_word(out, indent, note_words[note->type]);
        put_line(out, "%s%s%s", *path || *message ? path : "the whole object",
                 *path && *message ? ": " : "", message);
    }
}

static bool is_destructive(const ReportObject *object)
{
    EACH_IN (finding, object->findings)
        if (finding->is_destructive)
            return true;
    return false;
}

static void put_cautions(FILE *out, const Report *report, const ReportStep *step)
{
    EACH_IN (position, step->waits_for) {
        Identity other = report->objects.items[*position].identity;
        put_word(out, "    ", "after");
        put_line(out, "%s %s, which must be repaired first.", other.kind, other.name);
    }
    const json_t *path;
    EACH_ITEM (path, step->undone_edits) {
        put_word(out, "    ", "undoes");
        put_line(out, "A hand edit of %s. --keep-overrides leaves it alone.",
                 json_string_value(path));
    }
}

static void put_patch_state(FILE *out, const ReportObject *object, const char *withheld,
                            const char *loss, const ReportStyle *style)
{
    PatchOutcome outcome = !object->outcome && *withheld ? OUTCOME_WITHHELD : object->outcome;
    const char *reason = object->outcome ? object->outcome_reason : withheld;
    put_word(out, "    ", outcome ? outcome_words[outcome] : "next");
    if (*reason)
        put_line(out, "%s", reason);
    else
        put_line(out, "%s%s%s", outcome ? "The patch." : style->how_to_patch,
                 object->restarts_pods ? " It restarts the pods." : "", loss);
}

static void put_next_step(FILE *out, const ReportObject *object, const char *withheld,
                          const ReportStyle *style)
{
    static const char *const advice[] = {
        [ACTION_MANUAL] = "Repair by hand the findings that have a note.",
        [ACTION_RECREATE] =
            "Delete it and let the operator make it anew. That interrupts the service.",
        [ACTION_CREATE] =
            "Restart the operator so that it makes the object, and read its log if not.",
        [ACTION_DELETE] = "Delete it once you are sure that nothing uses it.",
    };
    const char *loss = is_destructive(object) ? " Data could be lost." : "";
    if (has_patch(object))
        put_patch_state(out, object, withheld, loss, style);
    if (!advice[object->action])
        return;
    put_word(out, "    ", "next");
    /* Deleting an object that is still in use would stop its pods. */
    if (object->action == ACTION_DELETE && *withheld && !*loss)
        put_line(out, "Do not delete it yet: %s.", withheld);
    else
        put_line(out, "%s%s", advice[object->action], has_patch(object) ? "" : loss);
}

static bool shows_health(Health health, const ReportStyle *style)
{
    return health.level > HEALTH_CURRENT &&
           (style->verbose || style->shows_health || health.level == HEALTH_FAILED);
}

static const Note *first_admitted(const ReportObject *object)
{
    EACH_IN (note, object->notes)
        if (note->type == NOTE_ADMITTED)
            return note;
    return NULL;
}

/* `step` is NULL if the plan has none for the object. */
static void put_object(FILE *out, const Report *report, const ReportObject *object,
                       const ReportStep *step, const ReportStyle *style)
{
    Health health = object->health;
    if (!object->action && !first_admitted(object) && !shows_health(health, style) &&
        !style->verbose)
        return;
    put_line(out, "  %s %s", object->identity.kind, object->identity.name);
    EACH_IN (finding, object->findings)
        write_text_finding(out, finding_words[finding->type], finding, style);
    put_notes(out, "    ", object->notes, style->verbose);
    if (shows_health(health, style)) {
        put_word(out, "    ", "health");
        put_line(out, "%s%s%s", health_words[health.level], *health.message ? ": " : "",
                 health.message);
    }
    put_next_step(out, object, step ? step->withheld : "", style);
    if (step)
        put_cautions(out, report, step);
}

static void put_heading(FILE *out, const Report *report, const char *tail)
{
    const char *reason = report->reason;
    char *label = label_in_context(report);
    put_word(out, "", verdict_words[report->verdict]);
    put_line(out, "%s%s%s%s", label, *reason ? ": " : "", reason, tail);
    free(label);
}

/* A report's health names the object that it comes from, which may be the resource itself. */
static void put_own_health(FILE *out, const Report *report, const ReportStyle *style)
{
    Health health = report->health;
    char *own = xprintf("%s/%s: ", report->identity.kind, report->identity.name);
    if (*report->spec && starts_with(health.message, own) && shows_health(health, style)) {
        put_word(out, "  ", "health");
        put_line(out, "%s: %s", health_words[health.level], health.message + strlen(own));
    }
    free(own);
}

void write_text_resource(FILE *out, const Report *report, const ReportStyle *style)
{
    char *release = xprintf(" (release %s)", report->release);
    put_heading(out, report, style->verbose && *report->release ? release : "");
    free(release);
    put_notes(out, "  ", report->notes, style->verbose);
    put_own_health(out, report, style);
    const ReportStep **steps = xcalloc(report->objects.count, sizeof *steps);
    EACH_IN (step, report->plan)
        steps[step->object] = step;
    for (size_t i = 0; i < report->objects.count; i++)
        put_object(out, report, &report->objects.items[i], steps[i], style);
    free((void *)steps);
}

static void describe_in_short(Buffer *line, const ReportObject *object)
{
    const ReportFinding *finding = object->findings.items;
    const Note *note = first_admitted(object);
    if (!finding && !note)
        return;
    const char *path = finding ? finding->path : note->path;
    buffer_printf(line, "%s %s %s: %s%s%s", line->length ? ";" : ":", object->identity.kind,
                  object->identity.name,
                  finding ? finding_words[finding->type] : note_words[note->type], *path ? " " : "",
                  path);
    if (object->findings.count > 1)
        buffer_printf(line, " and %zu more", object->findings.count - 1);
    if (!finding && *note->message)
        buffer_printf(line, " [%s]", note->message);
    if (object->outcome)
        buffer_printf(line, " [%s%s%s]", outcome_words[object->outcome],
                      *object->outcome_reason ? ": " : "", object->outcome_reason);
}

void write_event_line(FILE *out, const Report *report)
{
    Buffer tail = {0};
    EACH_IN (object, report->objects)
        describe_in_short(&tail, object);
    put_heading(out, report, tail.length ? tail.bytes : "");
    buffer_free(&tail);
}
