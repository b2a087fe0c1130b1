/* Writes patches as kubectl commands that are safe to paste into a shell. */
#include "report/kubectl.h"

#include "report/formats.h"
#include "specdrift.h"
#include "support/terminal.h"

/* Linux refuses an argument of 128 KiB, and some systems limit a whole command line to less. */
enum { LONGEST_ARGUMENT = 64 * 1024 };

/* Inside single quotes, fish takes a backslash before a quote or a backslash as an escape. */
static bool needs_leaving_quotes(const char *at)
{
    return at[0] == '\'' || (at[0] == '\\' && (at[1] == '\'' || at[1] == '\\' || !at[1]));
}

void put_argument(FILE *out, const char *flag, const char *value)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "-_./:@";
    fprintf(out, " %s", flag);
    if (*value && !value[strspn(value, plain)]) {
        fputs(value, out);
        return;
    }
    Buffer quoted = {0};
    for (; *value; value++)
        if (needs_leaving_quotes(value))
            buffer_printf(&quoted, "'\\%c'", *value);
        else
            buffer_add(&quoted, value, 1);
    fputc('\'', out);
    put_visible(out, quoted.bytes ? quoted.bytes : "");
    fputc('\'', out);
    buffer_free(&quoted);
}

/* Name the object as kind.group/name, a form in which no name can be mistaken for a flag. */
static char *target_of(Identity object)
{
    const char *api_version = object.api_version;
    const char *slash = strchr(api_version, '/');
    char *target = xprintf("%s%s%.*s/%s", object.kind, slash ? "." : "",
                           slash ? (int)(slash - api_version) : 0, api_version, object.name);
    for (size_t i = 0; i < strlen(object.kind); i++)
        if (target[i] >= 'A' && target[i] <= 'Z')
            target[i] += 'a' - 'A';
    if (*target == '-')
        *target = '_';
    return target;
}

/* printf is built into every shell, so no limit applies to its arguments. */
static void put_command(FILE *out, const char *context, Identity object, const json_t *patch)
{
    char *target = target_of(object);
    char *body = NULL;
    specdrift_patch_encode(&body, patch, NULL);
    bool is_piped = strlen(must(body)) > LONGEST_ARGUMENT;
    if (is_piped) {
        fputs("printf '%s'", out);
        put_argument(out, "", body);
        fputs(" | ", out);
    }
    fputs("kubectl patch", out);
    put_argument(out, "", target);
    if (*context)
        put_argument(out, "--context=", context);
    if (*object.namespace)
        put_argument(out, "--namespace=", object.namespace);
    fputs(" --field-manager=specdrift --type=json", out);
    if (is_piped)
        fputs(" --patch-file=/dev/stdin", out);
    else
        put_argument(out, "-p ", body);
    specdrift_text_free(body);
    free(target);
}

void put_patch_command(FILE *out, const char *context, Identity object, const json_t *patch)
{
    put_command(out, context, object, patch);
    fputc('\n', out);
}

/* The steps that get a command, in their order. */
typedef ARRAY_OF(const ReportStep *) Printed;

/* The position of the step for this object; past their end if it has none. */
static size_t position_of(Printed printed, size_t object)
{
    size_t i = 0;
    while (i < printed.count && printed.items[i]->object != object)
        i++;
    return i;
}

/* An object that the step waits for, and that gets no command; else NULL. */
static const ReportObject *find_obstacle(const Report *report, const ReportStep *step,
                                         Printed printed)
{
    EACH_IN (object, step->waits_for)
        if (position_of(printed, *object) == printed.count)
            return &report->objects.items[*object];
    return NULL;
}

static void put_warnings(FILE *out, const char *label, const ReportStep *step)
{
    if (step->loses_data)
        put_line(out, "# %s: its patch could lose data.", label);
    const json_t *path;
    EACH_ITEM (path, step->undone_edits)
        put_line(out, "# %s: its patch undoes a hand edit of %s.", label, json_string_value(path));
}

/* Writes the comments on a step, and adds it to `printed` if it gets a command. */
static void consider_step(FILE *out, const Report *report, const ReportStep *step, Printed *printed,
                          const ReportStyle *style)
{
    const ReportObject *object = &report->objects.items[step->object];
    const ReportObject *obstacle = find_obstacle(report, step, *printed);
    char *label = label_of(object->identity);
    if (object->action != ACTION_PATCH)
        put_line(out, "# %s: no patch repairs all of it; the action is \"%s\".", label,
                 action_words[object->action]);
    if (*step->withheld) {
        put_line(out, "# %s: withheld: %s.", label, step->withheld);
    } else if (object->is_patch_hidden) {
        put_line(out, "# %s: %s.", label,
                 style->hides_values ? "--hide-values leaves its patch out"
                                     : "its patch holds a secret; --show-secrets prints it");
    } else if (obstacle) {
        put_line(out, "# %s: it waits for the %s %s, which has no command here.", label,
                 obstacle->identity.kind, obstacle->identity.name);
    } else if (object->patch) {
        put_warnings(out, label, step);
        *APPEND(printed->items, printed->count) = step;
    }
    free(label);
}

/* Whether a step after this position waits for the step at it, or for an earlier one. */
static bool is_awaited(Printed printed, size_t position)
{
    for (size_t later = position + 1; later < printed.count; later++)
        EACH_IN (object, printed.items[later]->waits_for)
            if (position_of(printed, *object) <= position)
                return true;
    return false;
}

/* The comments come first, because not every shell takes one in the middle of a && list. */
static void put_resource(FILE *out, const Report *report, const ReportStyle *style)
{
    char *label = label_of(report->identity);
    if (*report->reason)
        put_line(out, "# %s: %s: %s", label, verdict_words[report->verdict], report->reason);
    Printed printed = {0};
    EACH_IN (step, report->plan)
        consider_step(out, report, step, &printed, style);
    for (size_t i = 0; i < printed.count; i++) {
        const ReportObject *object = &report->objects.items[printed.items[i]->object];
        put_command(out, report->context, object->identity, object->patch);
        fputs(is_awaited(printed, i) ? " &&\n" : "\n", out);
    }
    free((void *)printed.items);
    free(label);
}

void write_kubectl(FILE *out, const Results *results, const ReportStyle *style)
{
    const Result **list = results_list(results);
    for (const Result **result = list; *result; result++) {
        if ((*result)->verdict == VERDICT_IN_SYNC)
            continue;
        Report *report = result_report(*result);
        put_resource(out, report, style);
        specdrift_report_free(report);
    }
    free(list);
}
