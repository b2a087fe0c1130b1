/* Writes what a probe found out about a spec: its false alarms, and the places that it misses. */
#include "report/verification_report.h"

#include "report/junit.h"
#include "support/terminal.h"

static void put_value(FILE *out, const char *label, const json_t *value)
{
    char *text = value ? must(json_dumps(value, JSON_ENCODE_ANY)) : xstrdup("nothing");
    put_line(out, "  %-10s%s", label, text);
    free(text);
}

static void put_place(FILE *out, const char *label, const json_t *entry)
{
    const char *path = text_at(entry, "path");
    put_line(out, "%-12s%s %s: %s", label, text_at(entry, "kind"), text_at(entry, "name"),
             *path ? path : "the whole object");
}

static void put_fields(FILE *out, const json_t *entry)
{
    Buffer names = {0};
    const json_t *name;
    size_t i;
    json_array_foreach (dig(entry, "fields"), i, name)
        buffer_printf(&names, "%s%s", i ? ", " : "", json_string_value(name));
    put_line(out, "  %-10s%s", "with", names.length ? names.bytes : "the sample");
    buffer_free(&names);
}

static void put_false_alarm(FILE *out, const json_t *alarm)
{
    if (dig(alarm, "kind"))
        put_place(out, "false alarm", alarm);
    else
        put_line(out, "false alarm %s: %s", text_at(alarm, "type"), text_at(alarm, "reason"));
    if (json_object_size(dig(alarm, "with")))
        put_value(out, "with", dig(alarm, "with"));
    else
        put_fields(out, alarm);
    if (*text_at(alarm, "path")) {
        put_value(out, "spec", dig(alarm, "expected"));
        put_value(out, "operator", dig(alarm, "actual"));
    } else if (dig(alarm, "kind")) {
        put_line(out, "  Only the %s derives it.",
                 same_text(text_at(alarm, "type"), "extra") ? "operator" : "spec");
    }
}

void write_verification_text(FILE *out, const json_t *verification)
{
    const json_t *entry;
    EACH_ITEM (entry, dig(verification, "falseAlarms"))
        put_false_alarm(out, entry);
    EACH_ITEM (entry, dig(verification, "misses")) {
        put_place(out, "missed", entry);
        put_fields(out, entry);
    }
    EACH_ITEM (entry, dig(verification, "notJudged")) {
        put_line(out, "%-12s%s", "not judged", text_at(entry, "reason"));
        put_fields(out, entry);
    }
    size_t alarms = json_array_size(dig(verification, "falseAlarms"));
    size_t misses = json_array_size(dig(verification, "misses"));
    size_t audited = (size_t)json_integer_value(dig(verification, "audited"));
    size_t combinations = (size_t)json_integer_value(dig(verification, "combinations"));
    put_line(out,
             "%zu false alarm%s and %zu missed place%s in the spec %s; %zu fresh installation%s "
             "audited, with %zu random combination%s.",
             alarms, plural_s(alarms), misses, plural_s(misses), text_at(verification, "spec"),
             audited, plural_s(audited), combinations, plural_s(combinations));
}

void write_verification_case(FILE *out, const json_t *verification)
{
    char *text = NULL;
    size_t length = 0;
    FILE *detail = must(open_memstream(&text, &length));
    write_verification_text(detail, verification);
    fclose(detail);
    bool fails = json_array_size(dig(verification, "falseAlarms")) > 0;
    junit_case(out, (JunitCase){"spec", text_at(verification, "spec"), fails ? "failure" : NULL,
                                "false alarm", text});
    free(text);
}
