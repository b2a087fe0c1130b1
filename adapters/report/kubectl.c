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
static char *target_of(const json_t *object)
{
    const char *api_version = text_at(object, "apiVersion");
    const char *slash = strchr(api_version, '/');
    char *target =
        xprintf("%s%s%.*s/%s", text_at(object, "kind"), slash ? "." : "",
                slash ? (int)(slash - api_version) : 0, api_version, text_at(object, "name"));
    for (size_t i = 0; i < strlen(text_at(object, "kind")); i++)
        if (target[i] >= 'A' && target[i] <= 'Z')
            target[i] += 'a' - 'A';
    if (*target == '-')
        *target = '_';
    return target;
}

/* printf is built into every shell, so no limit applies to its arguments. */
static void put_command(FILE *out, const char *context, const json_t *object, const json_t *patch)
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
    if (*text_at(object, "namespace"))
        put_argument(out, "--namespace=", text_at(object, "namespace"));
    fputs(" --field-manager=specdrift --type=json", out);
    if (is_piped)
        fputs(" --patch-file=/dev/stdin", out);
    else
        put_argument(out, "-p ", body);
    specdrift_text_free(body);
    free(target);
}

void put_patch_command(FILE *out, const char *context, const json_t *object, const json_t *patch)
{
    put_command(out, context, object, patch);
    fputc('\n', out);
}

static const json_t *object_at(const json_t *entry, const json_t *index)
{
    return json_array_get(json_at(entry, "objects"), (size_t)json_integer_value(index));
}

/* The position among `steps` of the one for the object at `index`; past their end if none is. */
static size_t position_of(const json_t *steps, const json_t *index)
{
    size_t i = 0;
    while (i < json_array_size(steps) &&
           !json_equal(json_at(json_array_get(steps, i), "object"), index))
        i++;
    return i;
}

/* An object that the step waits for, and that gets no command; else NULL. */
static const json_t *find_obstacle(const json_t *entry, const json_t *step, const json_t *printed)
{
    size_t i;
    const json_t *index;
    json_array_foreach (json_at(step, "waitsFor"), i, index)
        if (position_of(printed, index) == json_array_size(printed))
            return object_at(entry, index);
    return NULL;
}

static void put_warnings(FILE *out, const char *label, const json_t *step)
{
    if (json_at(step, "losesData"))
        put_line(out, "# %s: its patch could lose data.", label);
    size_t i;
    const json_t *path;
    json_array_foreach (json_at(step, "undoesEdits"), i, path)
        put_line(out, "# %s: its patch undoes a hand edit of %s.", label, json_string_value(path));
}

/* Writes the comments on a step, and adds it to `printed` if it gets a command. */
static void consider_step(FILE *out, const json_t *entry, json_t *step, json_t *printed,
                          const ReportStyle *style)
{
    const json_t *object = object_at(entry, json_at(step, "object"));
    const json_t *obstacle = find_obstacle(entry, step, printed);
    const char *action = text_at(object, "action");
    char *label = label_of(object);
    if (!equal(action, "patch"))
        put_line(out, "# %s: no patch repairs all of it; the action is \"%s\".", label, action);
    if (json_at(step, "withheld")) {
        put_line(out, "# %s: withheld: %s.", label, text_at(step, "withheld"));
    } else if (json_at(object, "patchWithheld")) {
        put_line(out, "# %s: %s.", label,
                 style->hides_values ? "--hide-values leaves its patch out"
                                     : "its patch holds a secret; --show-secrets prints it");
    } else if (obstacle) {
        put_line(out, "# %s: it waits for the %s %s, which has no command here.", label,
                 text_at(obstacle, "kind"), text_at(obstacle, "name"));
    } else if (json_at(object, "patch")) {
        put_warnings(out, label, step);
        json_array_append(printed, step);
    }
    free(label);
}

/* Whether a step after this position waits for the step at it, or for an earlier one. */
static bool is_awaited(const json_t *steps, size_t position)
{
    size_t i;
    const json_t *index;
    for (size_t later = position + 1; later < json_array_size(steps); later++)
        json_array_foreach (json_at(json_array_get(steps, later), "waitsFor"), i, index)
            if (position_of(steps, index) <= position)
                return true;
    return false;
}

/* The comments come first, because not every shell takes one in the middle of a && list. */
static void put_plan(FILE *out, const json_t *entry, const ReportStyle *style)
{
    json_t *printed = json_array();
    size_t i;
    json_t *step;
    json_array_foreach (json_at(entry, "plan"), i, step)
        consider_step(out, entry, step, printed, style);
    json_array_foreach (printed, i, step) {
        const json_t *object = object_at(entry, json_at(step, "object"));
        put_command(out, text_at(entry, "context"), object, json_at(object, "patch"));
        fputs(is_awaited(printed, i) ? " &&\n" : "\n", out);
    }
    json_decref(printed);
}

void write_kubectl(FILE *out, const Results *results, const ReportStyle *style)
{
    const Result **list = results_list(results);
    for (const Result **result = list; *result; result++) {
        json_t *entry = (*result)->counts.in_sync ? NULL : result_entry(*result);
        char *label = label_of(entry);
        if (json_at(entry, "reason"))
            put_line(out, "# %s: %s: %s", label, text_at(entry, "verdict"),
                     text_at(entry, "reason"));
        put_plan(out, entry, style);
        free(label);
        json_decref(entry);
    }
    free(list);
}
