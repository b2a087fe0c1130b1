/* Turns what a probe found into its report. */
#include "probe/internal.h"

#include "recording/recording.h"
#include "sandbox/logs.h"

/* A list is shown whole, so this ends before the selector of an item. */
static json_t *shown_keys(const json_t *keys)
{
    json_t *shown = json_array();
    while (json_is_string(json_array_get(keys, json_array_size(shown))))
        json_array_append(shown, json_array_get(keys, json_array_size(shown)));
    return shown;
}

/* What a spec has beyond the sample, with the edited fields even where the sample has them too. */
static json_t *shown_spec(const Probe *probe, const json_t *spec, const json_t *fields)
{
    json_t *parts = parts_not_in(spec, probe->sample);
    json_t *shown = parts ? parts : json_object();
    const json_t *name;
    EACH_ITEM (name, fields) {
        json_t *keys = shown_keys(dig(guesses_named(probe, name), "keys"));
        json_t *next = spec_with(shown, keys, value_at(spec, keys));
        json_decref(keys);
        json_decref(shown);
        shown = next;
    }
    return shown;
}

static void add_from_and_to(const Probe *probe, json_t *shown, const json_t *entry)
{
    json_t *specs = json_array(), *spec;
    EACH_ITEM (spec, dig(entry, "steps"))
        json_array_append_new(specs, shown_spec(probe, spec, dig(entry, "fields")));
    size_t from = json_array_size(specs) - 2;
    json_object_set(shown, "from", json_array_get(specs, from));
    json_object_set(shown, "to", json_array_get(specs, from + 1));
    json_array_remove(specs, from + 1);
    json_array_remove(specs, from);
    if (from)
        json_object_set(shown, "earlier", specs);
    json_decref(specs);
}

static void add_symptoms(json_t *shown, const json_t *symptoms)
{
    json_t *objects = json_array(), *symptom;
    json_object_set_new(shown, "objects", objects);
    const char *place;
    EACH_FIELD (place, symptom, symptoms) {
        Identity identity = {.kind = dig_text(symptom, "kind"), .name = dig_text(symptom, "name")};
        if (!identity.kind)
            json_object_update(shown, symptom);
        else if (!find_named(objects, identity))
            json_array_append_new(objects, json_pack("{sssss[]sO*}", "kind", identity.kind, "name",
                                                     identity.name, "findings", "message",
                                                     dig(symptom, "message")));
        json_array_append(dig(find_named(objects, identity), "findings"), dig(symptom, "finding"));
    }
}

/* Of a fault that was merged into another, only the names of further objects are shown. */
static void add_objects_of_merged(json_t *objects, const json_t *merged)
{
    const char *place, *field = json_string_value(json_array_get(dig(merged, "fields"), 0));
    const json_t *symptom;
    EACH_FIELD (place, symptom, dig(merged, "symptoms")) {
        Identity identity = {.kind = dig_text(symptom, "kind"), .name = dig_text(symptom, "name")};
        if (identity.kind && !find_named(objects, identity))
            json_array_append_new(objects,
                                  json_pack("{sssss[]ss+}", "kind", identity.kind, "name",
                                            identity.name, "findings", "message",
                                            "it goes wrong after another edit, of ", field));
    }
}

static json_t *shown_faults(const Probe *probe)
{
    json_t *faults = json_array(), *fault, *merged;
    EACH_ITEM (fault, probe->faults) {
        json_t *shown = json_pack("{sOsOsO}", "type", dig(fault, "type"), "fields",
                                  dig(fault, "blamed"), "edited", dig(fault, "fields"));
        add_from_and_to(probe, shown, fault);
        add_symptoms(shown, dig(fault, "symptoms"));
        EACH_ITEM (merged, dig(fault, "merged"))
            add_objects_of_merged(dig(shown, "objects"), merged);
        json_object_set(shown, "stored", dig(fault, "stored"));
        if (json_is_true(dig(fault, "wasDown")))
            json_object_update_new(shown, json_pack("{ssss}", "disturbance", "down", "circumstance",
                                                    "the edit is made while the operator is down"));
        json_object_set(shown, "disturbance", dig(fault, "disturbance"));
        json_object_set(shown, "circumstance", dig(fault, "circumstance"));
        json_array_append_new(faults, shown);
    }
    return faults;
}

/* A logged error or a refusal has other times, names and values each time. */
static char *cause_of_undecided(const json_t *entry)
{
    if (dig(entry, "heldUp") || strstr(text_at(entry, "reason"), "denied the request") ||
        (dig(entry, "kind") && !dig(entry, "path")))
        return plain_words_of(text_at(entry, "reason"));
    const char *name =
        same_text(text_at(entry, "reason"), RANDOM_NAME_REASON) ? "" : text_at(entry, "name");
    return xprintf("%s/%s %s %s", text_at(entry, "kind"), name, text_at(entry, "path"),
                   text_at(entry, "reason"));
}

/* Whether a fault blames the field. If `key` is not NULL, the fault must have that key. */
static bool is_blamed(const Probe *probe, const json_t *name, const char *key)
{
    const json_t *fault;
    EACH_ITEM (fault, probe->faults)
        if (has_item(dig(fault, "blamed"), name) && (!key || dig(fault, key)))
            return true;
    return false;
}

/* There is one entry for each cause, with its plainest example and all the fields that it hits. */
static json_t *shown_undecided(const Probe *probe)
{
    json_t *entries = json_array(), *by_cause = json_object(), *entry, *name;
    EACH_ITEM (entry, probe->undecided) {
        if (dig(entry, "undecided.stored") &&
            is_blamed(probe, json_array_get(dig(entry, "fields"), 0), "stored"))
            continue;
        char *cause = cause_of_undecided(dig(entry, "undecided"));
        json_t *shown = json_object_get(by_cause, cause);
        if (!shown) {
            shown = json_pack("{s[]}", "fields");
            add_from_and_to(probe, shown, entry);
            json_object_update(shown, dig(entry, "undecided"));
            json_object_set_nocheck(by_cause, cause, shown);
            json_array_append_new(entries, shown);
        }
        EACH_ITEM (name, dig(entry, "fields"))
            if (!has_item(dig(shown, "fields"), name))
                json_array_append(dig(shown, "fields"), name);
        free(cause);
    }
    json_decref(by_cause);
    return entries;
}

static json_t *shown_sample(const Probe *probe)
{
    json_t *objects = json_array(), *object;
    EACH_ITEM (object, dig(probe->baseline, "objects"))
        json_array_append_new(objects, json_pack("{ssss}", "kind", text_at(object, "kind"), "name",
                                                 text_at(object, "metadata.name")));
    json_t *command = json_array();
    for (const char *const *word = probe->options->sandbox.command; word && *word; word++)
        json_array_append_new(command, json_of_text(*word));
    char *lacked = lacked_kind(probe);
    json_t *lacks = lacked ? json_of_text(lacked) : NULL;
    free(lacked);
    return json_pack("{so* sO* so sssO so so sO* sb}", "lacks", lacks, "serverVersion",
                     probe->server_version, "command", command, "name",
                     text_at(probe->resource, "metadata.name"), "given", probe->sample, "objects",
                     objects, "errors", lasting_errors(probe->baseline), "reason",
                     dig(probe->baseline, "reason"), "stuck", is_stuck_early(probe));
}

/* How many keys the two fields have in common, counted from their ends. */
static size_t count_common_keys(const FieldState *first, const FieldState *second)
{
    const json_t *keys = dig(first->guesses, "keys"), *others = dig(second->guesses, "keys");
    size_t count = 0;
    while (json_equal(json_array_get(keys, json_array_size(keys) - 1 - count),
                      json_array_get(others, json_array_size(others) - 1 - count)))
        count++;
    return count;
}

/* Of the fields that work, the one whose name ends most like this one's, or NULL. */
static const FieldState *namesake_of(const Probe *probe, const FieldState *field)
{
    static const char *const vague[] = {".name", ".key", ".value", ".type", ".kind", NULL};
    const FieldState *namesake = NULL;
    size_t most = is_one_of(strrchr(field->name, '.'), vague);
    for (const FieldState *other = probe->fields; other < probe->fields + probe->field_count;
         other++)
        if (other->base && count_common_keys(field, other) > most) {
            namesake = other;
            most = count_common_keys(field, other);
        }
    return json_is_true(dig(field->guesses, "map")) ? NULL : namesake;
}

/* A field that changes nothing is suspect if one of the same name elsewhere does. */
static json_t *suspects_among(const Probe *probe, const json_t *unreached)
{
    json_t *suspects = json_array(), *name;
    EACH_ITEM (name, unreached) {
        const FieldState *namesake = namesake_of(probe, &probe->fields[position_of(probe, name)]);
        if (namesake)
            json_array_append_new(suspects,
                                  json_pack("{sOss}", "field", name, "namesake", namesake->name));
    }
    return suspects;
}

json_t *probe_report(const Probe *probe)
{
    json_t *tried = json_array(), *untried = json_array();
    json_t *unreached = json_array(), *invalid = json_array();
    for (const FieldState *field = probe->fields; field < probe->fields + probe->field_count;
         field++) {
        bool had_its_rounds =
            field->finished_tasks == field->tasks || (field->had_contexts && !field->base);
        json_array_append_new(field->is_tried && had_its_rounds ? tried : untried,
                              json_string(field->name));
        if (had_its_rounds && !field->base && field->changed_nothing && !field->invalid)
            json_array_append_new(unreached, json_string(field->name));
        if (!field->base && field->invalid && !is_blamed(probe, dig(field->guesses, "name"), NULL))
            json_array_append(invalid, field->invalid);
    }
    json_t *summary = json_pack("{sIsIsIsIsIsb}", "fields", (json_int_t)probe->field_count, "tried",
                                (json_int_t)json_array_size(tried), "faults",
                                (json_int_t)json_array_size(probe->faults), "installations",
                                (json_int_t)probe->installations, "judgedEdits",
                                (json_int_t)probe->judged_edits, "finished", !probe->was_cut_short);
    return json_pack("{sisosssososososososososo}", "version", 1, "summary", summary, "kind",
                     text_at(probe->resource, "kind"), "sample", shown_sample(probe), "faults",
                     shown_faults(probe), "undecided", shown_undecided(probe), "unchecked",
                     sorted_values(probe->unchecked), "invalid", invalid, "unreached", unreached,
                     "suspect", suspects_among(probe, unreached), "untried", untried, "tried",
                     tried);
}
