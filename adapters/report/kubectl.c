/* Writes patches as kubectl commands that are safe to paste into a shell. */
#include "report/kubectl.h"

#include "report/formats.h"
#include "specdrift.h"
#include "support/terminal.h"

/* Inside single quotes, fish takes a backslash before a quote or a backslash as an escape. */
static bool needs_leaving_quotes(const char *at)
{
    return at[0] == '\'' || (at[0] == '\\' && (at[1] == '\'' || at[1] == '\\' || !at[1]));
}

static void put_argument(FILE *out, const char *flag, const char *value)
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

void put_patch_command(FILE *out, const char *context, const json_t *object, const json_t *patch)
{
    char *target = target_of(object);
    char *body = NULL;
    specdrift_patch_encode(&body, patch, NULL);
    fputs("kubectl patch", out);
    put_argument(out, "", target);
    if (*context)
        put_argument(out, "--context=", context);
    if (*text_at(object, "namespace"))
        put_argument(out, "--namespace=", text_at(object, "namespace"));
    fputs(" --field-manager=specdrift --type=json", out);
    put_argument(out, "-p ", must(body));
    fputc('\n', out);
    specdrift_text_free(body);
    free(target);
}

static void put_object(FILE *out, const json_t *entry, const json_t *object)
{
    const char *action = text_at(object, "action");
    char *label = label_of(object);
    size_t i;
    const json_t *finding;
    if (!equal(action, "none") && !equal(action, "patch"))
        put_line(out, "# %s: no patch mends all of it; the action is \"%s\".", label, action);
    if (json_at(object, "patchWithheld"))
        put_line(out, "# %s: its patch holds a secret; --show-secrets prints it.", label);
    json_array_foreach (json_at(object, "findings"), i, finding)
        if (json_at(finding, "destructive") && json_at(object, "patch"))
            put_line(out, "# %s: data could be lost by patching %s.", label,
                     text_at(finding, "path"));
    if (json_at(object, "patch"))
        put_patch_command(out, text_at(entry, "context"), object, json_at(object, "patch"));
    free(label);
}

void write_kubectl(FILE *out, const Results *results, const ReportStyle *style)
{
    (void)style;
    const Result **list = results_list(results);
    for (const Result **result = list; *result; result++) {
        json_t *entry = (*result)->counts.in_sync ? NULL : result_entry(*result);
        char *label = label_of(entry);
        if (json_at(entry, "reason"))
            put_line(out, "# %s: %s: %s", label, text_at(entry, "verdict"),
                     text_at(entry, "reason"));
        size_t i;
        const json_t *object;
        json_array_foreach (json_at(entry, "objects"), i, object)
            put_object(out, entry, object);
        free(label);
        json_decref(entry);
    }
    free(list);
}
