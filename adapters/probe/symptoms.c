/* Tells what is wrong with an installation. */
#include "probe/disturbances.h"

#include "sandbox/logs.h"
#include "specdrift.h"

/* Whether the sample's installation has an entry for the same object in its array `key`. */
static bool is_in_sample(const Probe *probe, const char *key, const json_t *entry)
{
    Identity identity = {.kind = text_at(entry, "kind"), .name = text_at(entry, "name")};
    return find_named(dig(probe->baseline, key), identity);
}

static size_t count_of_kind(const json_t *installation, const char *kind)
{
    const json_t *object;
    size_t count = 0;
    EACH_ITEM (object, dig(installation, "objects"))
        count += same_text(text_at(object, "kind"), kind);
    return count;
}

bool has_fewer_objects(const json_t *installation, const json_t *other)
{
    const json_t *object;
    EACH_ITEM (object, dig(other, "objects")) {
        const char *kind = text_at(object, "kind");
        if (count_of_kind(installation, kind) < count_of_kind(other, kind))
            return true;
    }
    return false;
}

/* ---- Fresh installations that fail ---- */

/* The first unmet condition that `usual` lacks: a true one such as Degraded, or else a false one.
 */
static char *new_condition(const json_t *usual, const json_t *installation, bool is_true)
{
    const json_t *condition;
    EACH_ITEM (condition, dig(installation, "resource.status.conditions"))
        if (is_unmet(condition) && same_text(text_at(condition, "status"), "True") == is_true &&
            !is_unmet(find_condition(dig(usual, "resource"), text_at(condition, "type"))))
            return xprintf("%s is %s: %s", text_at(condition, "type"), text_at(condition, "status"),
                           text_at(condition, "message"));
    return NULL;
}

/* A complaint that says more than that something is not ready. */
static char *new_error(const json_t *usual, const json_t *installation)
{
    json_t *errors = errors_in(text_at(installation, "log")), *line;
    json_t *known = errors_in(text_at(usual, "log"));
    char *complaint = new_condition(usual, installation, true);
    const char *key;
    json_object_foreach (errors, key, line)
        if (!complaint && !json_object_get(known, key))
            complaint = xstrdup(json_string_value(line));
    json_decref(known);
    json_decref(errors);
    return complaint;
}

char *new_complaint(const json_t *usual, const json_t *installation)
{
    char *error = new_error(usual, installation);
    return error ? error : new_condition(usual, installation, false);
}

/* Whether the operator left out an object of the sample, and still made one that comes after it. */
static bool went_past_lacked_object(const Probe *probe, const json_t *fresh)
{
    static const char creation[] = "creation of ";
    bool has_left_one_out = false;
    const json_t *write;
    EACH_ITEM (write, dig(probe->baseline, "writes")) {
        const char *text = text_at(write, "text");
        if (!starts_with(text, creation))
            continue;
        bool is_made = has_item(dig(fresh, "writes"), write);
        if (is_made && has_left_one_out)
            return true;
        char *kind = xstrndup(text + strlen(creation), strcspn(text + strlen(creation), " "));
        has_left_one_out |=
            !is_made && count_of_kind(fresh, kind) < count_of_kind(probe->baseline, kind);
        free(kind);
    }
    return false;
}

static char *why_unusable_at_rest(const Probe *probe, const json_t *fresh)
{
    const json_t *refusal;
    EACH_ITEM (refusal, dig(fresh, "refused"))
        if (!is_in_sample(probe, "refused", refusal))
            return xprintf("the server refuses a write: %s", text_at(refusal, "message"));
    if (!has_fewer_objects(fresh, probe->baseline))
        return NULL;
    /* A field may be meant to switch objects off. Otherwise the operator complains, or most go. */
    size_t count = json_array_size(dig(fresh, "objects"));
    bool went_on = went_past_lacked_object(probe, fresh);
    char *complaint = (went_on ? new_error : new_complaint)(probe->baseline, fresh),
         *problem = NULL;
    if (complaint || (!went_on && count * 2 < json_array_size(dig(probe->baseline, "objects"))))
        problem = xprintf("the operator %s%s%s", count ? "stops halfway" : "derives nothing",
                          complaint ? ": " : "", complaint ? complaint : "");
    else if (json_is_true(dig(fresh, "readPods")) &&
             !json_is_true(dig(probe->baseline, "readPods")))
        problem = xstrdup("the operator looks for pods and derives less, so it may wait for them");
    free(complaint);
    return problem;
}

char *why_unusable(const Probe *probe, const json_t *fresh)
{
    const char *reason = text_at(fresh, "reason");
    if (dig(fresh, "invalid"))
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

/* It takes over `symptom`. */
static void add_symptom(json_t *symptoms, const char *type, const json_t *object, json_t *symptom)
{
    char *place = object ? xprintf("%s %s/%s %s", type, text_at(object, "kind"),
                                   text_at(object, "name"), text_at(symptom, "finding.path"))
                         : xprintf("%s %s", type, text_at(symptom, "site"));
    json_object_set_new(symptom, "type", json_string(type));
    json_object_set(symptom, "kind", dig(object, "kind"));
    json_object_set(symptom, "name", dig(object, "name"));
    if (json_object_get(symptoms, place))
        json_decref(symptom);
    else
        json_object_set_new_nocheck(symptoms, place, symptom);
    free(place);
}

static json_t *compare_installations(Probe *probe, const json_t *rules, const json_t *fresh,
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

static void note_unchecked(Probe *probe, const json_t *entries)
{
    json_t *entry;
    pthread_mutex_lock(&probe->lock);
    EACH_ITEM (entry, entries) {
        char *place = xprintf("%s/%s %s", text_at(entry, "kind"), text_at(entry, "name"),
                              text_at(entry, "path"));
        json_object_set(probe->unchecked, place, entry);
        free(place);
    }
    pthread_mutex_unlock(&probe->lock);
}

json_t *find_differences(Probe *probe, const json_t *rules, const json_t *fresh,
                         const json_t *edited, json_t *undecided)
{
    json_t *comparison = compare_installations(probe, rules, fresh, edited),
           *symptoms = json_object();
    const json_t *object, *finding;
    EACH_ITEM (object, dig(comparison, "objects"))
        EACH_ITEM (finding, dig(object, "findings"))
            add_symptom(symptoms, text_at(object, "type"), object,
                        json_pack("{sO}", "finding", finding));
    json_array_extend(undecided, dig(comparison, "undecided"));
    note_unchecked(probe, dig(comparison, "unchecked"));
    json_decref(comparison);
    return symptoms;
}

void learn_what_varies(Probe *probe, const json_t *first, const json_t *second)
{
    json_t *differences = find_differences(probe, probe->options->rules, first, second, NULL);
    pthread_mutex_lock(&probe->lock);
    if (json_object_size(differences) || !json_array_size(probe->twins))
        json_array_append_new(probe->twins, json_pack("[OO]", first, second));
    pthread_mutex_unlock(&probe->lock);
    json_decref(differences);
}

/* ---- What the operator did on the way ---- */

static json_t *with_message(const char *message)
{
    return json_pack("{so}", "message", json_of_text(message));
}

static void add_crash(json_t *symptoms, const json_t *edited)
{
    char *log = log_excerpt(text_at(edited, "log")), *site = crash_site(text_at(edited, "log"));
    add_symptom(symptoms, "crash", NULL,
                json_pack("{sOsoso}", "message", dig(edited, "reason"), "site", json_of_text(site),
                          "log", json_of_text(log)));
    free(site);
    free(log);
}

static void add_refusals(json_t *symptoms, const Probe *probe, const json_t *edited,
                         json_t *undecided)
{
    const json_t *refusal;
    EACH_ITEM (refusal, dig(edited, "refused")) {
        const char *message = text_at(refusal, "message");
        if (is_in_sample(probe, "refused", refusal))
            continue;
        /* A claim cannot shrink or change its class, and another trial may hold a node port. */
        bool is_own_mistake = drops_volume_name(refusal) || strstr(message, "\" cannot ");
        if ((same_text(text_at(refusal, "kind"), "PersistentVolumeClaim") && !is_own_mistake) ||
            strstr(message, "already allocated"))
            json_array_append_new(undecided,
                                  json_pack("{sOsOss}", "kind", dig(refusal, "kind"), "name",
                                            dig(refusal, "name"), "reason", message));
        else
            add_symptom(symptoms, "refused", refusal, with_message(message));
    }
}

/* An operator that usually writes only what differs, and here does on every pass, is in a loop. */
static void add_rewrites(json_t *symptoms, const Probe *probe, const json_t *edited)
{
    const json_t *object;
    EACH_ITEM (object, dig(edited, "rewritten"))
        if (json_integer_value(dig(object, "count")) && is_in_sample(probe, "objects", object) &&
            !is_in_sample(probe, "rewritten", object))
            add_symptom(
                symptoms, "loop", object,
                with_message(
                    "it is written on every pass, to no effect; with the sample it is not"));
}

static void add_loops(json_t *symptoms, const json_t *edited, json_t *undecided)
{
    const json_t *entry;
    EACH_ITEM (entry, dig(edited, "looping")) {
        Identity identity = {.kind = text_at(entry, "kind"), .name = text_at(entry, "name")};
        const json_t *object = find_named(dig(edited, "objects"), identity);
        if (!object || dig(object, "metadata.namespace"))
            add_symptom(symptoms, "loop", entry, with_message("it is changed again and again"));
        else
            json_array_append_new(
                undecided,
                json_pack("{ssssss}", "kind", identity.kind, "name", identity.name, "reason",
                          "it is cluster-scoped, and installations side by side overwrite it"));
    }
}

/* The work that a loop keeps the operator from is part of that fault. */
static void add_differences_behind_loop(json_t *symptoms, Probe *probe, const json_t *fresh,
                                        const json_t *edited)
{
    json_t *differences = find_differences(probe, probe->options->rules, fresh, edited, NULL);
    const json_t *difference;
    const char *place;
    EACH_FIELD (place, difference, differences)
        add_symptom(symptoms, "loop", difference, json_copy((json_t *)difference));
    json_decref(differences);
}

static bool is_blank(const json_t *symptoms, const json_t *undecided)
{
    return !json_object_size(symptoms) && !json_array_size(undecided);
}

json_t *find_symptoms(Probe *probe, const json_t *fresh, const json_t *edited, json_t *undecided)
{
    json_t *symptoms = json_object();
    if (is_in_state(edited, TRIAL_CRASHED)) {
        add_crash(symptoms, edited);
        return symptoms;
    }
    json_t *own_undecided = json_array();
    add_loops(symptoms, edited, own_undecided);
    if (json_object_size(symptoms) && has_come_to_rest(fresh))
        add_differences_behind_loop(symptoms, probe, fresh, edited);
    if (has_come_to_rest(edited) && has_come_to_rest(fresh))
        add_refusals(symptoms, probe, edited, own_undecided);
    else if (is_blank(symptoms, own_undecided))
        json_array_append_new(own_undecided, json_pack("{sO?}", "reason", dig(edited, "reason")));

    /* After a refusal the operator has left work undone, so nothing is compared. */
    if (is_blank(symptoms, own_undecided))
        json_object_update_new(
            symptoms, find_differences(probe, probe->options->rules, fresh, edited, own_undecided));
    if (is_blank(symptoms, own_undecided))
        add_rewrites(symptoms, probe, edited);
    json_array_extend(undecided, own_undecided);
    json_decref(own_undecided);
    return symptoms;
}

json_t *symptoms_at(const json_t *symptoms, const json_t *places, bool is_among)
{
    json_t *kept = json_object(), *symptom;
    const char *place;
    EACH_FIELD (place, symptom, symptoms)
        if ((json_object_get(places, place) != NULL) == is_among)
            json_object_set_nocheck(kept, place, symptom);
    return kept;
}

json_t *symptoms_by_type(const json_t *symptoms)
{
    json_t *by_type = json_object(), *symptom;
    const char *place;
    EACH_FIELD (place, symptom, symptoms) {
        const char *type = text_at(symptom, "type");
        if (!json_object_get(by_type, type))
            json_object_set_new(by_type, type, json_object());
        json_object_set_nocheck(json_object_get(by_type, type), place, symptom);
    }
    return by_type;
}
