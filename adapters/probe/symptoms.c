/* Tells what is wrong with an installation. */
#include "probe/internal.h"

#include "sandbox/logs.h"
#include "specdrift.h"

static bool is_among(const json_t *objects, const json_t *entry)
{
    return find_named(objects,
                      (Identity){.kind = text_at(entry, "kind"), .name = text_at(entry, "name")});
}

static size_t count_of_kind(const json_t *installation, const char *kind)
{
    const json_t *object;
    size_t count = 0, i;
    json_array_foreach (json_at(installation, "objects"), i, object)
        count += equal(text_at(object, "kind"), kind);
    return count;
}

bool has_fewer_objects(const json_t *installation, const json_t *other)
{
    const json_t *object;
    size_t i;
    json_array_foreach (json_at(other, "objects"), i, object) {
        const char *kind = text_at(object, "kind");
        if (count_of_kind(installation, kind) < count_of_kind(other, kind))
            return true;
    }
    return false;
}

/* The entries of one of the installation's arrays that the sample's own does not have. */
static json_t *unusual(const Probe *probe, const json_t *installation, const char *key)
{
    json_t *entries = json_array(), *entry;
    size_t i;
    json_array_foreach (json_at(installation, key), i, entry)
        if (!is_among(json_at(probe->baseline, key), entry))
            json_array_append(entries, entry);
    return entries;
}

/* ---- Fresh installations that fail ---- */

char *new_complaint(const Probe *probe, const json_t *fresh)
{
    const json_t *condition;
    EACH_ITEM (condition, json_at(fresh, "resource.status.conditions"))
        if (is_unmet(condition) && !is_unmet(find_condition(json_at(probe->baseline, "resource"),
                                                            text_at(condition, "type"))))
            return xprintf("%s is %s: %s", text_at(condition, "type"), text_at(condition, "status"),
                           text_at(condition, "message"));
    json_t *errors = errors_in(text_at(fresh, "log")), *line;
    json_t *usual = errors_in(text_at(probe->baseline, "log"));
    char *complaint = NULL;
    const char *key;
    json_object_foreach (errors, key, line)
        if (!complaint && !json_object_get(usual, key))
            complaint = xstrdup(json_string_value(line));
    json_decref(usual);
    json_decref(errors);
    return complaint;
}

static char *why_unusable_at_rest(const Probe *probe, const json_t *fresh)
{
    json_t *refused = unusual(probe, fresh, "refused");
    char *problem = NULL;
    size_t count = json_array_size(json_at(fresh, "objects"));
    bool is_empty = !count;
    if (json_array_size(refused)) {
        problem = xprintf("the server refuses a write: %s",
                          text_at(json_array_get(refused, 0), "message"));
    } else if (is_empty || has_fewer_objects(fresh, probe->baseline)) {
        /* A field may be meant to switch objects off, unless the operator complains or most go. */
        char *complaint = new_complaint(probe, fresh);
        if (complaint || count * 2 < json_array_size(json_at(probe->baseline, "objects")))
            problem = xprintf("the operator %s%s%s", is_empty ? "derives nothing" : "stops halfway",
                              complaint ? ": " : "", complaint ? complaint : "");
        else if (json_is_true(json_at(fresh, "readPods")) &&
                 !json_is_true(json_at(probe->baseline, "readPods")))
            problem =
                xstrdup("the operator looks for pods and derives less, so it may wait for them");
        free(complaint);
    }
    json_decref(refused);
    return problem;
}

char *why_unusable(const Probe *probe, const json_t *fresh)
{
    const char *reason = text_at(fresh, "reason");
    if (json_at(fresh, "invalid"))
        return xstrdup(reason);
    if (has_come_to_rest(fresh))
        return why_unusable_at_rest(probe, fresh);
    char *site =
        is_in_state(fresh, TRIAL_CRASHED) ? crash_site(text_at(fresh, "log")) : xstrdup("");
    char *problem = xprintf("the operator fails: %s%s%s", reason, *site ? ", at " : "", site);
    free(site);
    return problem;
}

bool is_usable(const Probe *probe, const json_t *fresh)
{
    char *problem = fresh ? why_unusable(probe, fresh) : NULL;
    bool has_problem = problem;
    free(problem);
    return fresh && !has_problem;
}

/* ---- Differences ---- */

static json_t *compare_under(Probe *probe, const json_t *rules, const json_t *fresh,
                             const json_t *edited)
{
    pthread_mutex_lock(&probe->lock);
    json_t *twins = json_copy(probe->twins);
    pthread_mutex_unlock(&probe->lock);
    specdrift_options options = SPECDRIFT_OPTIONS_INIT;
    options.rules = rules;
    specdrift_error error;
    json_t *comparison = NULL;
    if (specdrift_probe_judge(&comparison, fresh, edited, twins, !probe->options->shows_secrets,
                              &options, &error))
        comparison = json_pack("{s[]s[{so}]}", "objects", "undecided", "reason",
                               json_of_text(error.message));
    json_decref(twins);
    return comparison;
}

json_t *compare_installations(Probe *probe, const json_t *fresh, const json_t *edited)
{
    return compare_under(probe, probe->options->rules, fresh, edited);
}

bool differs_without_waivers(Probe *probe, const json_t *first, const json_t *second)
{
    json_t *comparison = compare_under(probe, NULL, first, second);
    bool differs = json_array_size(json_at(comparison, "objects"));
    json_decref(comparison);
    return differs;
}

void learn_what_varies(Probe *probe, const json_t *first, const json_t *second)
{
    json_t *comparison = compare_installations(probe, first, second);
    pthread_mutex_lock(&probe->lock);
    if (json_array_size(json_at(comparison, "objects")) || !json_array_size(probe->twins))
        json_array_append_new(probe->twins, json_pack("[OO]", first, second));
    pthread_mutex_unlock(&probe->lock);
    json_decref(comparison);
}

/* It takes over `objects`. */
static void add_symptom(json_t *symptoms, const char *type, json_t *objects)
{
    if (json_array_size(objects))
        json_array_append_new(symptoms, json_pack("{sssO}", "type", type, "objects", objects));
    json_decref(objects);
}

json_t *symptoms_of_differences(const json_t *comparison)
{
    static const char *const types[] = {"stale", "missing", "leftover"};
    json_t *symptoms = json_array(), *object;
    for (size_t t = 0; t < LENGTH_OF(types); t++) {
        json_t *objects = json_array();
        size_t i;
        json_array_foreach (json_at(comparison, "objects"), i, object) {
            if (equal(text_at(object, "type"), types[t])) {
                json_array_append_new(objects, json_copy(object));
                json_object_del(json_array_get(objects, json_array_size(objects) - 1), "type");
            }
        }
        add_symptom(symptoms, types[t], objects);
    }
    return symptoms;
}

/* ---- What the operator did on the way ---- */

static json_t *entry_about(const json_t *object, const char *message)
{
    return json_pack("{sssss[]so}", "kind", text_at(object, "kind"), "name",
                     text_at(object, "name"), "findings", "message", json_of_text(message));
}

static json_t *crash_symptom(const json_t *edited)
{
    char *log = log_excerpt(text_at(edited, "log")), *site = crash_site(text_at(edited, "log"));
    json_t *symptom =
        json_pack("{sss[]sOsoso}", "type", "crash", "objects", "message", json_at(edited, "reason"),
                  "site", json_of_text(site), "log", json_of_text(log));
    free(site);
    free(log);
    return symptom;
}

static json_t *refused_writes(const Probe *probe, const json_t *edited, json_t *undecided)
{
    json_t *refusals = unusual(probe, edited, "refused"), *entries = json_array(), *refusal;
    size_t i;
    json_array_foreach (refusals, i, refusal) {
        const char *message = text_at(refusal, "message");
        /* A claim cannot shrink or change its class, and another trial may hold a node port. */
        if (equal(text_at(refusal, "kind"), "PersistentVolumeClaim") ||
            strstr(message, "already allocated"))
            json_array_append_new(undecided,
                                  json_pack("{sOsOss}", "kind", json_at(refusal, "kind"), "name",
                                            json_at(refusal, "name"), "reason", message));
        else
            json_array_append_new(entries, entry_about(refusal, message));
    }
    json_decref(refusals);
    return entries;
}

static json_t *looping_objects(const json_t *edited)
{
    json_t *entries = json_array(), *object;
    size_t i;
    json_array_foreach (json_at(edited, "looping"), i, object)
        json_array_append_new(entries, entry_about(object, "it is changed again and again"));
    return entries;
}

/* An operator that usually writes only what differs, and here does on every pass, is in a loop. */
static json_t *rewritten_objects(const Probe *probe, const json_t *edited)
{
    json_t *rewritten = unusual(probe, edited, "rewritten"), *entries = json_array(), *object;
    size_t i;
    json_array_foreach (rewritten, i, object)
        if (is_among(json_at(probe->baseline, "objects"), object))
            json_array_append_new(
                entries, entry_about(object, "it is written on every pass, to no effect; with the "
                                             "sample it is not"));
    json_decref(rewritten);
    return entries;
}

static void note_unchecked(Probe *probe, const json_t *entries)
{
    json_t *entry;
    size_t i;
    pthread_mutex_lock(&probe->lock);
    json_array_foreach (entries, i, entry) {
        char *place = xprintf("%s/%s %s", text_at(entry, "kind"), text_at(entry, "name"),
                              text_at(entry, "path"));
        json_object_set(probe->unchecked, place, entry);
        free(place);
    }
    pthread_mutex_unlock(&probe->lock);
}

json_t *find_symptoms(Probe *probe, const json_t *fresh, const json_t *edited, json_t *undecided)
{
    if (is_in_state(edited, TRIAL_CRASHED))
        return json_pack("[o]", crash_symptom(edited));
    json_t *symptoms = json_array(), *own_undecided = json_array();
    add_symptom(symptoms, "loop", looping_objects(edited));
    if (has_come_to_rest(edited) && has_come_to_rest(fresh))
        add_symptom(symptoms, "refused", refused_writes(probe, edited, own_undecided));
    else if (!json_array_size(symptoms))
        json_array_append_new(own_undecided,
                              json_pack("{sO?}", "reason", json_at(edited, "reason")));

    /* After a loop or a refusal the operator has left work undone, so nothing is compared. */
    if (!json_array_size(symptoms) && !json_array_size(own_undecided)) {
        json_t *comparison = compare_installations(probe, fresh, edited);
        json_array_extend(own_undecided, json_at(comparison, "undecided"));
        note_unchecked(probe, json_at(comparison, "unchecked"));
        json_decref(symptoms);
        symptoms = symptoms_of_differences(comparison);
        if (!json_array_size(symptoms) && !json_array_size(own_undecided))
            add_symptom(symptoms, "loop", rewritten_objects(probe, edited));
        json_decref(comparison);
    }
    json_array_extend(undecided, own_undecided);
    json_decref(own_undecided);
    return symptoms;
}

/* ---- Places ---- */

/* A crash has no object, and the object of a loop or a refusal has no finding. */
static char *place_of(const json_t *symptom, const json_t *object, const json_t *finding)
{
    const char *type = text_at(symptom, "type");
    if (!object)
        return xprintf("%s %s", type, text_at(symptom, "site"));
    return xprintf("%s %s/%s %s", type, text_at(object, "kind"), text_at(object, "name"),
                   text_at(finding, "path"));
}

static void add_place(json_t *places, char *place)
{
    json_object_set_new(places, place, json_true());
    free(place);
}

json_t *places_of(const json_t *symptoms)
{
    json_t *places = json_object();
    const json_t *symptom, *object, *finding;
    size_t i, j, k;
    json_array_foreach (symptoms, i, symptom) {
        if (!json_array_size(json_at(symptom, "objects")))
            add_place(places, place_of(symptom, NULL, NULL));
        json_array_foreach (json_at(symptom, "objects"), j, object) {
            if (!json_array_size(json_at(object, "findings")))
                add_place(places, place_of(symptom, object, NULL));
            json_array_foreach (json_at(object, "findings"), k, finding)
                add_place(places, place_of(symptom, object, finding));
        }
    }
    return places;
}

typedef struct {
    const json_t *places;
    bool is_among;
} PlaceFilter;

static bool passes(PlaceFilter filter, char *place)
{
    bool is_listed = json_object_get(filter.places, place) != NULL;
    free(place);
    return is_listed == filter.is_among;
}

/* A copy of `whole` with these parts under `key`, or NULL if there are none. It takes them over. */
static json_t *with_parts(const json_t *whole, const char *key, json_t *parts)
{
    json_t *copy = json_array_size(parts) ? json_copy((json_t *)whole) : NULL;
    json_object_set_new(copy, key, parts);
    return copy;
}

static json_t *object_at(const json_t *symptom, json_t *object, PlaceFilter filter)
{
    if (!json_array_size(json_at(object, "findings")))
        return passes(filter, place_of(symptom, object, NULL)) ? json_incref(object) : NULL;
    json_t *findings = json_array(), *finding;
    size_t i;
    json_array_foreach (json_at(object, "findings"), i, finding)
        if (passes(filter, place_of(symptom, object, finding)))
            json_array_append(findings, finding);
    return with_parts(object, "findings", findings);
}

static json_t *symptom_at(json_t *symptom, PlaceFilter filter)
{
    if (!json_array_size(json_at(symptom, "objects")))
        return passes(filter, place_of(symptom, NULL, NULL)) ? json_incref(symptom) : NULL;
    json_t *objects = json_array(), *object;
    size_t i;
    json_array_foreach (json_at(symptom, "objects"), i, object)
        json_array_append_new(objects, object_at(symptom, object, filter));
    return with_parts(symptom, "objects", objects);
}

json_t *symptoms_at(const json_t *symptoms, const json_t *places, bool is_among)
{
    json_t *kept = json_array(), *symptom;
    size_t i;
    json_array_foreach (symptoms, i, symptom)
        json_array_append_new(kept, symptom_at(symptom, (PlaceFilter){places, is_among}));
    return kept;
}
