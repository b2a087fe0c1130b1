/*
 * Writes a plan as a comment for a pull request. All text that comes from users or servers stands
 * in a code span or a code block, where it can be no link, mention or markup.
 */
#include "report/plan_text.h"

#include "base/json.h"
#include "report/plan_totals.h"
#include "support/terminal.h"

/* GitHub takes 65,536 characters. These limits count bytes, and leave room for the headings. */
enum { ROOM_FOR_LIST = 12000, ROOM_IN_ALL = 64000, LONGEST_DIFF = 12000, LONGEST_SPAN = 500 };
enum { CONTEXT_LINES = 3 };

typedef enum { ERRORS, DATA, RESTARTS, CHANGES, EXISTING, SECTION_COUNT } SectionName;

static const char *const headings[] = {"Not planned", "Risks", "Restarts", "Changes",
                                       "Drift that is there already"};

typedef struct {
    Buffer text;
    size_t taken; /* Bytes of its room that other sections have. */
    size_t left_out;
} Section;

/* ---- Users' text ---- */

/* More backticks than the text has in a row, so that it cannot end its own span or block. */
static char *fence_for(const char *text, size_t least)
{
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        least = strspn(at, "`") >= least ? strspn(at, "`") + 1 : least;
    return memset(xcalloc(least + 1, 1), '`', least);
}

static void add_span(Buffer *piece, const char *text)
{
    char *visible = NULL;
    size_t length = 0;
    FILE *out = must(open_memstream(&visible, &length));
    put_visible(out, text);
    fclose(out);
    size_t shown = length > LONGEST_SPAN ? character_start(visible, LONGEST_SPAN) : length;
    for (char *at = visible; (at = strpbrk(at, "\r\n"));)
        *at = ' ';
    char *fence = fence_for(visible, 1);
    const char *pad = fence[1] || !length ? " " : "";
    buffer_printf(piece, "%s%s%.*s%s%s%s", fence, pad, (int)shown, visible,
                  shown < length ? "..." : "", pad, fence);
    free(fence);
    free(visible);
}

static void add_block(Buffer *piece, char *lines)
{
    bool is_cut = strlen(lines) > LONGEST_DIFF;
    if (is_cut)
        lines[character_start(lines, LONGEST_DIFF)] = '\0';
    char *fence = fence_for(lines, 3);
    buffer_printf(piece, "%sdiff\n%s%s%s\n\n", fence, lines,
                  is_cut ? "\n# The rest is left out.\n" : "", fence);
    free(fence);
}

static void add_name(Buffer *piece, const Report *report, const ReportObject *object)
{
    char *label = label_of(report->identity);
    if (object) {
        char *name = xprintf("%s %s", object->identity.kind, object->identity.name);
        add_span(piece, name);
        buffer_add_text(piece, " of ");
        free(name);
    }
    add_span(piece, label);
    free(label);
}

/* ---- Pieces, each of which is shown whole or not at all ---- */

static void add_piece(Section *section, Buffer *piece, size_t room)
{
    if (section->taken + section->text.length + piece->length <= room)
        buffer_add_text(&section->text, piece->bytes);
    else
        section->left_out++;
    buffer_free(piece);
}

/* `words` are ours, and `detail` is not. */
static void add_item(Section *section, const Report *report, const ReportObject *object,
                     const char *words, const char *detail)
{
    Buffer piece = {0};
    buffer_add_text(&piece, "- ");
    if (report)
        add_name(&piece, report, object);
    buffer_add_text(&piece, words);
    if (*detail)
        add_span(&piece, detail);
    buffer_add_text(&piece, "\n");
    add_piece(section, &piece, ROOM_FOR_LIST);
}

static void put_place(FILE *out, const char *verb, const char *path, const json_t *fields,
                      const char *remark)
{
    char *because = because_of(fields);
    put_line(out, "@@ %s %s%s%s @@", verb, *path ? path : "the whole object",
             *because ? ", because of " : "", because);
    if (*remark)
        put_line(out, "# %s", remark);
    free(because);
}

static void put_lines(FILE *out, char sign, const json_t *lines, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++)
        put_line(out, "%c %s", sign, json_string_value(json_array_get(lines, i)));
}

/* Of the lines with which both values start and end, only a few are shown. */
static void put_values(FILE *out, const json_t *before, const json_t *after)
{
    json_t *old = yaml_lines(before), *now = yaml_lines(after);
    size_t start = 0, old_end = json_array_size(old), end = json_array_size(now);
    while (json_equal(json_array_get(old, start), json_array_get(now, start)))
        start++;
    /* Two secrets look alike once they are masked. */
    start = start == end && start == old_end ? 0 : start;
    bool differ = !json_equal(old, now);
    while (differ && old_end > start && end > start &&
           json_equal(json_array_get(old, old_end - 1), json_array_get(now, end - 1))) {
        old_end--;
        end--;
    }
    size_t last = json_array_size(now);
    put_lines(out, ' ', now, start > CONTEXT_LINES ? start - CONTEXT_LINES : 0, start);
    put_lines(out, '-', old, start, old_end);
    put_lines(out, '+', now, start, end);
    put_lines(out, ' ', now, end, end + CONTEXT_LINES < last ? end + CONTEXT_LINES : last);
    json_decref(now);
    json_decref(old);
}

static void put_diff(FILE *out, const ReportObject *object)
{
    EACH_IN (finding, object->findings) {
        if (finding->is_existing)
            continue;
        put_place(out, verb_of(finding), finding->path, finding->because,
                  why_server_refuses(finding));
        if (finding->is_never_made)
            put_line(out, "! The operator does not make this change.");
        put_values(out, finding->actual, object->desired ? object->desired : finding->expected);
    }
    EACH_IN (change, object->may_change)
        put_place(out, "may change", change->path, change->because, change->message);
    EACH_IN (note, object->notes)
        if (note->type == NOTE_OPERATOR)
            put_place(out, "the operator's work on", note->path, NULL, note->message);
}

static void add_diff(Section *section, const Report *report, const ReportObject *object,
                     const char *fate)
{
    char *lines = NULL;
    size_t length = 0;
    FILE *out = must(open_memstream(&lines, &length));
    put_diff(out, object);
    fclose(out);
    Buffer piece = {0};
    add_name(&piece, report, object);
    buffer_printf(&piece, " %s\n\n", fate);
    if (length)
        add_block(&piece, lines);
    add_piece(section, &piece, ROOM_IN_ALL);
    free(lines);
}

static void add_remark(Section *section, const Report *report, const char *words,
                       const char *detail)
{
    Buffer piece = {0};
    add_name(&piece, report, NULL);
    buffer_add_text(&piece, words);
    add_span(&piece, detail);
    buffer_add_text(&piece, "\n\n");
    add_piece(section, &piece, ROOM_IN_ALL);
}

/* ---- Sorting a plan into sections ---- */

static void add_object(Section *sections, const Report *report, const ReportObject *object)
{
    PlanTotals totals = plan_totals_of_object(object);
    const char *loss = "";
    EACH_IN (finding, object->findings) {
        const char *path = finding->path;
        if (finding->is_existing)
            add_item(&sections[EXISTING], report, object, *path ? " differs in " : " differs",
                     path);
        else if (*finding->data_loss)
            loss = finding->data_loss;
    }
    if (totals.losses)
        add_item(&sections[DATA], report, object,
                 *loss ? " could lose data: " : " could lose data.", loss);
    if (totals.restarts || totals.may_restart)
        add_item(&sections[RESTARTS], report, object,
                 totals.restarts ? " restarts its pods." : " may restart its pods.", "");
    char *fate = fate_of_object(object);
    if (has_any_change(totals))
        add_diff(&sections[CHANGES], report, object, fate);
    free(fate);
}

static void add_resource(Section *sections, const Report *report)
{
    PlanTotals totals = plan_totals_of(report);
    char *fate = fate_of_resource(report);
    if (totals.unplanned)
        add_item(&sections[ERRORS], report, NULL, ": ", fate);
    else if (*fate && has_any_change(totals))
        add_item(&sections[DATA], report, NULL, ": ", fate);
    EACH_IN (effect, report->effects)
        add_item(&sections[DATA], report, NULL, ": ",
                 *effect->message ? effect->message : effect_words[effect->type]);
    EACH_IN (change, report->may_change) {
        char *because = because_of(change->because);
        add_remark(&sections[CHANGES], report,
                   " may change in ways that are unchecked, because of ", because);
        free(because);
    }
    EACH_IN (note, report->notes)
        if (note->type == NOTE_IGNORED && has_text_item(report->edited, note->path))
            add_remark(&sections[CHANGES], report,
                       " sets a field that the operator ignores: ", note->path);
    EACH_IN (each, report->objects)
        add_object(sections, report, each);
    free(fate);
}

static void put_section(FILE *out, SectionName name, const Section *section)
{
    if (!section->text.length && !section->left_out)
        return;
    fprintf(out, "### %s\n\n%s\n", headings[name], section->text.length ? section->text.bytes : "");
    if (section->left_out)
        fprintf(out, "%zu more did not fit here; the text report has them all.\n\n",
                section->left_out);
}

static void fill_sections(Section *sections, const Results *results)
{
    const json_t *error;
    EACH_ITEM (error, results->errors)
        add_item(&sections[ERRORS], NULL, NULL, "", json_string_value(error));
    const Result **list = results_list(results);
    for (const Result **each = list; *each; each++) {
        Report *report = result_report(*each);
        add_resource(sections, report);
        specdrift_report_free(report);
    }
    free(list);
}

static void free_sections(Section *sections)
{
    for (size_t i = 0; i < SECTION_COUNT; i++)
        buffer_free(&sections[i].text);
}

void write_plan_markdown(FILE *out, const Results *results, const ReportStyle *style)
{
    (void)style;
    /* The lists come first, so a first pass finds how much room they leave for the diffs. */
    Section measured[SECTION_COUNT] = {0}, sections[SECTION_COUNT] = {0};
    fill_sections(measured, results);
    for (size_t i = 0; i < SECTION_COUNT; i++)
        sections[CHANGES].taken += i == CHANGES ? 0 : measured[i].text.length;
    fill_sections(sections, results);
    char *summary = plan_summary(results);
    fprintf(out, "## specdrift plan\n\n%s%s.\n\n",
            results_count(results).errors ? "**The plan is incomplete.** " : "",
            results->empty_reason ? "There is no resource to plan" : summary);
    for (SectionName name = ERRORS; name < SECTION_COUNT; name++)
        put_section(out, name, &sections[name]);
    free(summary);
    free_sections(sections);
    free_sections(measured);
}
