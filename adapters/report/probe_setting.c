/* Writes the parts of a probe's text report that tell what was probed, and how to repeat it. */
#include "report/probe_setting.h"

#include "base/json.h"
#include "support/terminal.h"

void write_probe_sample(FILE *out, const json_t *report)
{
    const json_t *objects = dig(report, "sample.objects"), *each;
    put_line(out, "The sample %s derives %zu object%s:", text_at(report, "sample.name"),
             json_array_size(objects), plural_s(json_array_size(objects)));
    EACH_ITEM (each, objects)
        put_line(out, "  %s %s", text_at(each, "kind"), text_at(each, "name"));
    if (dig(report, "sample.reason"))
        put_line(out, "The operator is still waiting: %s", text_at(report, "sample.reason"));
    if (dig(report, "sample.lacks"))
        put_line(out,
                 "The server %s has no %s. Give its CRD with --crd, or use a kube-apiserver that "
                 "has it.",
                 text_at(report, "sample.serverVersion"), text_at(report, "sample.lacks"));
    EACH_ITEM (each, dig(report, "sample.errors"))
        put_line(out, "The operator keeps logging: %s", json_string_value(each));
    fputc('\n', out);
}

static void put_fields(FILE *out, const json_t *faults)
{
    json_t *names = json_array(), *fault, *name;
    Buffer flags = {0};
    EACH_ITEM (fault, faults)
        EACH_ITEM (name, dig(fault, "edited")) {
            if (has_item(names, name))
                continue;
            const char *text = json_string_value(name);
            const char *quote = strpbrk(text, "[]\" ") ? "'" : "";
            buffer_printf(&flags, " --only %s%s%s", quote, text, quote);
            json_array_append(names, name);
        }
    /* The sample itself is disturbed only when no single field is asked for. */
    bool needs_all = false;
    EACH_ITEM (fault, faults)
        needs_all |= !json_array_size(dig(fault, "edited"));
    put_line(out, "  fields  %s", needs_all ? " --only spec" : flags.bytes);
    buffer_free(&flags);
    json_decref(names);
}

void write_probe_repetition(FILE *out, const json_t *report)
{
    if (!json_array_size(dig(report, "faults")))
        return;
    char *sample = must(json_dumps(dig(report, "sample.given"), JSON_ENCODE_ANY));
    Buffer command = {0};
    const json_t *word;
    EACH_ITEM (word, dig(report, "sample.command"))
        buffer_printf(&command, " %s", json_string_value(word));
    put_line(out, "To repeat the faults:");
    put_line(out, "  sample   %s", sample);
    put_line(out, "  operator%s", command.length ? command.bytes : " that of the manifests");
    put_line(out, "  server   %s", text_at(report, "sample.serverVersion"));
    put_fields(out, dig(report, "faults"));
    fputc('\n', out);
    buffer_free(&command);
    free(sample);
}

void write_probe_suspects(FILE *out, const json_t *report)
{
    const json_t *suspects = dig(report, "suspect"), *each;
    if (!json_array_size(suspects))
        return;
    put_line(out, "Suspect, since they change nothing although a field of the same name does:");
    EACH_ITEM (each, suspects)
        put_line(out, "  %s, unlike %s", text_at(each, "field"), text_at(each, "namesake"));
    fputc('\n', out);
}
