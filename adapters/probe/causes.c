/* Merges the faults that seem to have one cause, and chooses the example that stands for each. */
#include "probe/internal.h"

#include "sandbox/logs.h"

/* The edit of a whole map counts as so many bytes. Crashes so many lines apart may be one. */
enum { WHOLE_MAP = 10000, NEAR_LINES = 5 };

size_t position_of(const Probe *probe, const json_t *name)
{
    size_t i = 0;
    while (i < probe->field_count && !same_text(probe->fields[i].name, json_string_value(name)))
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

static bool is_map(const Probe *probe, const json_t *name)
{
    return json_is_true(dig(guesses_named(probe, name), "map"));
}

/* How far the edit is from the most natural one, which makes a small change in the sample itself.
 */
static size_t distance_from_sample(const Probe *probe, const json_t *entry)
{
    const json_t *steps = dig(entry, "steps"), *spec;
    size_t distance = !json_equal(json_array_get(steps, 0), probe->sample);
    distance += is_map(probe, json_array_get(dig(entry, "fields"), 0)) ? WHOLE_MAP : 0;
    EACH_ITEM (spec, steps) {
        json_t *added = parts_not_in(spec, probe->sample);
        distance += added ? 2 * json_dumpb(added, NULL, 0, JSON_COMPACT) : 0;
        json_decref(added);
    }
    return distance;
}

/*
 * Threads finish in any order. This gives the same in every run: by the entries' fields, or else
 * with the most natural example first.
 */
static void sort_entries(const Probe *probe, json_t **entries, bool by_field)
{
    json_t *by_key = json_object(), *entry;
    EACH_ITEM (entry, *entries) {
        const json_t *fields = dig(entry, "fields"), *steps = dig(entry, "steps");
        size_t position = position_of(probe, json_array_get(fields, 0));
        char *text = must(json_dumps(steps, JSON_COMPACT | JSON_SORT_KEYS));
        char *key = xprintf("%03zu %06zu %zu %08zu %06zu %s %s %06zu", json_array_size(fields),
                            by_field ? position : 0, json_array_size(steps),
                            distance_from_sample(probe, entry), position, text,
                            text_at(entry, "type"), entry_index);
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
        if (starts_with(place, "ontainers[")) {
            place += strcspn(place, "]");
        } else if (strncasecmp(place, "probe", strlen("probe")) == 0 &&
                   strchr("-_0123456789", place[5])) {
            place += strlen("probe");
            place += strspn(place, "-_0123456789");
            place += strspn(place, "ab") == 1;
            place += strncasecmp(place, "more", strlen("more")) == 0 ? strlen("more") : 0;
        } else {
            buffer_add(&general, place++, 1);
        }
    }
    return buffer_take(&general);
}

static const char *first_field_of(const json_t *fault)
{
    return json_string_value(json_array_get(dig(fault, "fields"), 0));
}

/* What tells a symptom's cause. Without `has_names`, it is the same in each object of a kind. */
static char *general_place(const json_t *fault, const char *place, const json_t *symptom,
                           bool has_names)
{
    const char *type = text_at(fault, "type");
    if (dig(fault, "stored"))
        return xprintf("stored %s", json_object_iter_key(json_object_iter(dig(fault, "stored"))));
    /* Each new name leaves objects with other names behind, so only their kinds tell the cause. */
    if (same_text(type, "leftover") && strcasestr(first_field_of(fault), "nameOverride"))
        return xstrndup(place, strcspn(place, "/"));
    if (has_names || !same_text(type, "stale"))
        return generalise(place);
    char *nameless = xprintf("%s %s", text_at(symptom, "kind"), text_at(symptom, "finding.path"));
    char *general = generalise(nameless);
    free(nameless);
    return general;
}

static json_t *general_places(const json_t *fault, bool has_names)
{
    json_t *general = json_object(), *symptom;
    const char *place;
    EACH_FIELD (place, symptom, dig(fault, "symptoms")) {
        char *key = general_place(fault, place, symptom, has_names);
        json_object_set_new_nocheck(general, key, json_true());
        free(key);
    }
    return general;
}

static bool has_all_places_of(const json_t *whole, const json_t *part, const char *key)
{
    json_t *extra = parts_not_in(dig(part, key), dig(whole, key));
    json_decref(extra);
    return !extra;
}

/* A field that names an object leaves one of another name behind with each value. */
static bool share_an_object(const json_t *first, const json_t *second)
{
    const char *place, *other_place;
    const json_t *one, *other;
    EACH_FIELD (place, one, dig(first, "symptoms"))
        EACH_FIELD (other_place, other, dig(second, "symptoms"))
            if (json_equal(dig(one, "kind"), dig(other, "kind")) &&
                (json_equal(dig(one, "name"), dig(other, "name")) ||
                 same_text(text_at(first, "type"), "leftover")))
                return true;
    return false;
}

static char *type_of_crash(const json_t *fault)
{
    return crash_type(
        text_at(json_object_iter_value(json_object_iter(dig(fault, "symptoms"))), "log"));
}

/* A map that is absent makes the operator crash at each of its fields, a few lines apart. */
static bool are_in_one_map(const char *field, const char *other)
{
    char *map = xstrndup(field, (size_t)(strrchr(field, '.') - field));
    bool is_shared = path_is_within(other, same_text(map, "spec") ? field : map);
    free(map);
    return is_shared;
}

static bool crash_alike(const json_t *first, const json_t *second)
{
    char *one = type_of_crash(first), *other = type_of_crash(second);
    bool are_alike = same_text(one, other);
    free(one);
    free(other);
    return are_alike && (are_in_one_map(first_field_of(first), first_field_of(second)) ||
                         are_in_one_map(first_field_of(second), first_field_of(first)));
}

static bool crash_near_each_other(const json_t *first, const json_t *second)
{
    const char *one = json_object_iter_key(json_object_iter(dig(first, "symptoms")));
    const char *other = json_object_iter_key(json_object_iter(dig(second, "symptoms")));
    size_t length = strcspn(one, ":") + 1;
    if (!strchr(one, ':') || strncmp(one, other, length) != 0)
        return false;
    long distance = labs(strtol(one + length, NULL, 10) - strtol(other + length, NULL, 10));
    return !distance || (distance <= NEAR_LINES && crash_alike(first, second));
}

/*
 * Two faults seem to have one cause if one has all the differences of the other, if the same field
 * goes wrong in the same object, or if fields of one name go wrong alike in objects of one kind.
 */
static bool explains(const json_t *whole, const json_t *part)
{
    if (!json_equal(dig(whole, "wasDown"), dig(part, "wasDown")) ||
        !json_equal(dig(whole, "type"), dig(part, "type")))
        return false;
    bool is_same_edit = json_equal(dig(whole, "fields"), dig(part, "fields"));
    if (same_text(text_at(part, "type"), "crash"))
        return crash_near_each_other(whole, part) ||
               (is_same_edit && has_all_places_of(whole, part, "places"));
    bool are_namesakes =
        same_text(strrchr(first_field_of(whole), '.'), strrchr(first_field_of(part), '.'));
    return has_all_places_of(whole, part, "places") ||
           (are_namesakes && has_all_places_of(whole, part, "namelessPlaces")) ||
           (is_same_edit && !dig(whole, "stored") == !dig(part, "stored") &&
            share_an_object(whole, part));
}

/* The fault that stands for this one: of those that explain it, the first with the most places. */
static json_t *cause_of(const json_t *faults, json_t *fault)
{
    json_t *cause = NULL, *other;
    EACH_ITEM (other, faults)
        if (explains(other, fault) && (!cause || json_object_size(dig(other, "places")) >
                                                     json_object_size(dig(cause, "places"))))
            cause = other;
    return !cause || cause == fault ? fault : cause_of(faults, cause);
}

/* A map is not to blame for what a field inside it does alone. */
static void blame(const Probe *probe, json_t *blamed, json_t *name)
{
    const json_t *other;
    EACH_ITEM (other, blamed)
        if (json_equal(other, name) ||
            (is_map(probe, name) &&
             path_is_within(json_string_value(other), json_string_value(name))))
            return;
    json_array_append(blamed, name);
}

void group_faults(Probe *probe)
{
    json_t *causes = json_array(), *fault, *name;
    sort_entries(probe, &probe->faults, false);
    EACH_ITEM (fault, probe->faults)
        json_object_update_new(fault,
                               json_pack("{sososos[]}", "places", general_places(fault, true),
                                         "namelessPlaces", general_places(fault, false), "blamed",
                                         json_copy(dig(fault, "fields")), "merged"));
    EACH_ITEM (fault, probe->faults) {
        json_t *cause = cause_of(probe->faults, fault);
        json_array_append(cause == fault ? causes : dig(cause, "merged"), fault);
        EACH_ITEM (name, dig(fault, "fields"))
            blame(probe, dig(cause, "blamed"), name);
    }
    json_decref(probe->faults);
    probe->faults = causes;
    sort_entries(probe, &probe->faults, true);
    sort_entries(probe, &probe->undecided, true);
}
