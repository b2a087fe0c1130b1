/* Turns what a probe found into its report. */
#include "probe/internal.h"

#include "sandbox/logs.h"

static size_t position_of(const Probe *probe, const json_t *name)
{
    size_t i = 0;
    while (i + 1 < probe->field_count && !equal(probe->fields[i].name, json_string_value(name)))
        i++;
    return i;
}

/* ---- Order ---- */

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

json_t *sorted_values(json_t *entries)
{
    const char **keys = xcalloc(json_object_size(entries) + 1, sizeof *keys), *key;
    size_t count = 0;
    json_t *entry, *values = json_array();
    json_object_foreach (entries, key, entry)
        keys[count++] = key;
    qsort(keys, count, sizeof *keys, by_text);
    for (size_t i = 0; i < count; i++)
        json_array_append(values, json_object_get(entries, keys[i]));
    free(keys);
    return values;
}

/* Threads finish in any order. This puts the plainest example first, the same in every run. */
static void sort_entries(const Probe *probe, json_t **entries)
{
    json_t *by_key = json_object(), *entry;
    EACH_ITEM (entry, *entries) {
        const json_t *fields = json_at(entry, "fields"), *steps = json_at(entry, "steps");
        char *text = must(json_dumps(steps, JSON_COMPACT | JSON_SORT_KEYS));
        char *key = xprintf("%03zu %06zu %zu %06zu %s %s %06zu", json_array_size(fields),
                            position_of(probe, json_array_get(fields, 0)), json_array_size(steps),
                            strlen(text), text, text_at(entry, "type"), entry_index);
        json_object_set(by_key, key, entry);
        free(key);
        free(text);
    }
    json_decref(*entries);
    *entries = sorted_values(by_key);
    json_decref(by_key);
}

/* ---- Causes ---- */

/* The same mistake in each container, or with each of our made-up names, is one mistake. */
static char *generalise(const char *place)
{
    Buffer general = {0};
    while (*place) {
        if (has_prefix(place, "ontainers[")) {
            place += strcspn(place, "]");
        } else if (strncasecmp(place, "probe", strlen("probe")) == 0 &&
                   strchr("-_0123456789", place[5])) {
            place += strlen("probe");
            place += strspn(place, "-_0123456789");
            place += strncasecmp(place, "more", strlen("more")) == 0 ? strlen("more") : 0;
        } else {
            buffer_add(&general, place++, 1);
        }
    }
    return buffer_take(&general);
}

static json_t *general_places(const json_t *fault)
{
    json_t *general = json_object(), *unused;
    /* Each new name leaves objects with other names behind, so only their kinds tell the cause. */
    const char *field = json_string_value(json_array_get(json_at(fault, "fields"), 0));
    bool is_renaming =
        equal(text_at(fault, "type"), "leftover") && strcasestr(field, "nameOverride");
    const char *place;
    EACH_FIELD (place, unused, json_at(fault, "symptoms")) {
        char *key = is_renaming ? xstrndup(place, strcspn(place, "/")) : generalise(place);
        json_object_set_new(general, key, json_true());
        free(key);
    }
    return general;
}

/* Whether all that is wrong in `part` is wrong in `whole` too. */
static bool explains(const json_t *whole, const json_t *part)
{
    bool is_same_edit = json_equal(json_at(whole, "fields"), json_at(part, "fields"));
    bool is_unplaced_crash = json_object_get(json_at(part, "symptoms"), "crash ") != NULL;
    json_t *extra = parts_not_in(json_at(part, "places"), json_at(whole, "places"));
    json_decref(extra);
    return !extra && json_equal(json_at(whole, "wasDown"), json_at(part, "wasDown")) &&
           (is_same_edit || !is_unplaced_crash);
}

/* The fault that stands for this one: of those that explain it, the first with the most places. */
static json_t *cause_of(const json_t *faults, json_t *fault)
{
    json_t *cause = NULL, *other;
    EACH_ITEM (other, faults)
        if (explains(other, fault) && (!cause || json_object_size(json_at(other, "places")) >
                                                     json_object_size(json_at(cause, "places"))))
            cause = other;
    return cause ? cause : fault;
}

void group_faults(Probe *probe)
{
    json_t *causes = json_array(), *fault, *name;
    sort_entries(probe, &probe->faults);
    sort_entries(probe, &probe->undecided);
    EACH_ITEM (fault, probe->faults) {
        json_object_set_new(fault, "places", general_places(fault));
        json_object_set_new(fault, "blamed", json_copy(json_at(fault, "fields")));
    }
    EACH_ITEM (fault, probe->faults) {
        json_t *cause = cause_of(probe->faults, fault);
        if (cause == fault)
            json_array_append(causes, fault);
        EACH_ITEM (name, json_at(fault, "fields"))
            if (!has_item(json_at(cause, "blamed"), name))
                json_array_append(json_at(cause, "blamed"), name);
    }
    json_decref(probe->faults);
    probe->faults = causes;
}

/* ---- The report ---- */

/* What a spec has beyond the sample, with the edited fields even where the sample has them too. */
static json_t *shown_spec(const Probe *probe, const json_t *spec, const json_t *fields)
{
    json_t *parts = parts_not_in(spec, probe->sample);
    json_t *shown = parts ? parts : json_object();
    const json_t *name;
    EACH_ITEM (name, fields) {
        const json_t *keys = json_at(probe->fields[position_of(probe, name)].guesses, "keys");
        json_t *next = spec_with(shown, keys, value_at(spec, keys));
        json_decref(shown);
        shown = next;
    }
    return shown;
}

static void add_edit(const Probe *probe, json_t *shown, const json_t *entry)
{
    json_t *specs = json_array(), *spec;
    EACH_ITEM (spec, json_at(entry, "steps"))
        json_array_append_new(specs, shown_spec(probe, spec, json_at(entry, "fields")));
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
                                                     json_at(symptom, "message")));
        json_array_append(json_at(find_named(objects, identity), "findings"),
                          json_at(symptom, "finding"));
    }
}

static json_t *shown_faults(const Probe *probe)
{
    json_t *faults = json_array(), *fault;
    EACH_ITEM (fault, probe->faults) {
        json_t *shown = json_pack("{sOsOsO}", "type", json_at(fault, "type"), "fields",
                                  json_at(fault, "blamed"), "edited", json_at(fault, "fields"));
        add_edit(probe, shown, fault);
        add_symptoms(shown, json_at(fault, "symptoms"));
        if (json_is_true(json_at(fault, "wasDown")))
            json_object_update_new(shown, json_pack("{ssss}", "disturbance", "down", "circumstance",
                                                    "the edit is made while the operator is down"));
        json_object_set(shown, "disturbance", json_at(fault, "disturbance"));
        json_object_set(shown, "circumstance", json_at(fault, "circumstance"));
        json_array_append_new(faults, shown);
    }
    return faults;
}

/* An error that is logged again has another time and other names. */
static char *cause_of_doubt(const json_t *doubt)
{
    if (json_at(doubt, "heldUp"))
        return plain_words_of(text_at(doubt, "reason"));
    return xprintf("%s/%s %s %s", text_at(doubt, "kind"), text_at(doubt, "name"),
                   text_at(doubt, "path"), text_at(doubt, "reason"));
}

/* There is one entry for each cause, with its plainest example and all the fields that it hits. */
static json_t *shown_undecided(const Probe *probe)
{
    json_t *entries = json_array(), *by_cause = json_object(), *entry, *name;
    EACH_ITEM (entry, probe->undecided) {
        char *cause = cause_of_doubt(json_at(entry, "undecided"));
        json_t *shown = json_object_get(by_cause, cause);
        if (!shown) {
            shown = json_pack("{s[]}", "fields");
            add_edit(probe, shown, entry);
            json_object_update(shown, json_at(entry, "undecided"));
            json_object_set_nocheck(by_cause, cause, shown);
            json_array_append_new(entries, shown);
        }
        EACH_ITEM (name, json_at(entry, "fields"))
            if (!has_item(json_at(shown, "fields"), name))
                json_array_append(json_at(shown, "fields"), name);
        free(cause);
    }
    json_decref(by_cause);
    return entries;
}

static json_t *shown_sample(const Probe *probe)
{
    json_t *objects = json_array(), *object;
    EACH_ITEM (object, json_at(probe->baseline, "objects"))
        json_array_append_new(objects, json_pack("{ssss}", "kind", text_at(object, "kind"), "name",
                                                 text_at(object, "metadata.name")));
    json_t *command = json_array();
    for (const char *const *word = probe->options->sandbox.command; word && *word; word++)
        json_array_append_new(command, json_of_text(*word));
    return json_pack("{sO* so sssO so so sO* sb}", "serverVersion", probe->server_version,
                     "command", command, "name", text_at(probe->resource, "metadata.name"), "given",
                     probe->sample, "objects", objects, "errors", lasting_errors(probe->baseline),
                     "reason", json_at(probe->baseline, "reason"), "stuck", is_stuck_early(probe));
}

static const json_t *last_key_of(const FieldState *field)
{
    const json_t *keys = json_at(field->guesses, "keys");
    return json_array_get(keys, json_array_size(keys) - 1);
}

/* A field that changes nothing is suspect if one of the same name elsewhere does. */
static json_t *suspects_among(const Probe *probe, const json_t *unreached)
{
    json_t *suspects = json_array(), *name;
    EACH_ITEM (name, unreached) {
        const json_t *key = last_key_of(&probe->fields[position_of(probe, name)]);
        const FieldState *other = probe->fields, *end = probe->fields + probe->field_count;
        while (other < end && !(other->base && json_equal(last_key_of(other), key)))
            other++;
        if (other < end)
            json_array_append_new(suspects,
                                  json_pack("{sOss}", "field", name, "namesake", other->name));
    }
    return suspects;
}

json_t *probe_report(const Probe *probe)
{
    json_t *tried = json_array(), *untried = json_array();
    json_t *unreached = json_array(), *invalid = json_array();
    for (const FieldState *field = probe->fields; field < probe->fields + probe->field_count;
         field++) {
        bool had_its_rounds = field->finished_tasks == field->tasks;
        json_array_append_new(field->is_tried && had_its_rounds ? tried : untried,
                              json_string(field->name));
        if (had_its_rounds && !field->base && field->changed_nothing && !field->invalid)
            json_array_append_new(unreached, json_string(field->name));
        if (!field->base && field->invalid)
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
