/* Works out what else a spec must hold for one field to take effect. */
#include "probe/fields.h"
#include "probe/items.h"

/* In a map with more fields than this, only those whose names start alike belong together. */
enum { SMALL_MAP = 10 };

static bool is_within(const ProbeField *field, const ProbeField *map)
{
    return field->parent && (field->parent == map || is_within(field->parent, map));
}

/* ---- Making room for a field ---- */

bool has_effects_of_its_own(const ProbeField *map)
{
    const char *key;
    const json_t *schema;
    EACH_FIELD (key, schema, dig(map->schema, "properties"))
        if (dig(schema, "default") || (is_pod_spec(schema) && same_text(key, "spec")))
            return true;
    return dig(map->schema, "default") || json_array_size(dig(map->schema, "required")) ||
           dig(map->schema, "oneOf") || dig(map->schema, "anyOf");
}

/* The operator adds its own containers to those of a PodSpec. */
static const json_t *least_value(const FieldList *list, const ProbeField *field)
{
    if (is_pod_spec(field->parent->schema) && same_text(field->key, "containers"))
        return new_array(list->pool);
    return field->values ? json_array_get(field->values, 0) : least_content(list, field);
}

/*
 * Of the sets of fields among which the schema demands a choice, the first is taken. A Go operator
 * cannot store a pod template that has no spec.
 */
static bool is_demanded(const ProbeField *field)
{
    const json_t *one = dig(field->parent->schema, "oneOf"),
                 *any = dig(field->parent->schema, "anyOf");
    return field->is_required || (is_pod_spec(field->schema) && same_text(field->key, "spec")) ||
           has_text_item(dig(json_array_get(one ? one : any, 0), "required"), field->key);
}

/* A required map that holds nothing is seldom valid, nor is a key without its Secret's name. */
static void add_name(const FieldList *list, const ProbeField *map, json_t *content)
{
    for (size_t i = map->number; i < list->count; i++) {
        const ProbeField *field = list->fields[i];
        if (field->parent == map && ends_with_any(field->key, "name Name")) {
            put(list->pool, content, field->key, json_array_get(field->values, 0));
            return;
        }
    }
}

json_t *least_content(const FieldList *list, const ProbeField *map)
{
    const json_t *given = dig(map->schema, "default");
    json_t *content = json_is_object(given) ? deep_copy(list->pool, given) : new_object(list->pool);
    for (size_t i = map->number; i < list->count; i++) {
        const ProbeField *field = list->fields[i];
        if (field->parent == map && is_demanded(field) && !dig(field->schema, "default") &&
            !field_of(content, field->key))
            put(list->pool, content, field->key, least_value(list, field));
    }
    if (json_object_size(content) ? json_object_size(content) == 1 && dig(content, "key")
                                  : map->is_required)
        add_name(list, map, content);
    return content;
}

/* Finds the map in the spec, and makes it if it is not there. */
static json_t *reach(const FieldList *list, json_t *spec, const ProbeField *map)
{
    if (!map->parent)
        return spec;
    json_t *holder = reach(list, spec, map->parent);
    if (map->selector)
        return json_array_get(holder, index_of_selected(holder, map->selector));
    const json_t *there = field_of(holder, map->key);
    if (!json_is_object(there) && !(map->values && json_is_array(there)))
        put(list->pool, holder, map->key, least_content(list, map));
    return field_of(holder, map->key);
}

json_t *base_for(const FieldList *list, const ProbeField *field)
{
    json_t *spec = deep_copy(list->pool, list->fields[0]->in_sample);
    for (const ProbeField *map = field->parent; map; map = map->parent)
        if (has_effects_of_its_own(map))
            reach(list, spec, map);
    return spec;
}

/* ---- Which fields depend on which ---- */

static const char *without_word(Pool *pool, const char *text, const char *word)
{
    const char *at = strstr(text, word);
    return at ? format_text(pool, "%.*s%s", (int)(at - text), text, at + strlen(word)) : text;
}

/* The choice `postgresql` goes with a map named `sql`. */
static const json_t *choice_ending_like(Pool *pool, const ProbeField *choice,
                                        const ProbeField *field)
{
    const ProbeField *map = field;
    while (map->parent != choice->parent)
        map = map->parent;
    const char *name = plain_name(pool, map->key);
    const json_t *value;
    EACH_ITEM (value, map == field ? NULL : choice->values) {
        const char *word = json_is_string(value) ? plain_name(pool, json_string_value(value)) : "";
        if (strlen(word) > strlen(name) && same_text(word + strlen(word) - strlen(name), name))
            return value;
    }
    return NULL;
}

/*
 * The value of `candidate` that seems to switch `field` on, or NULL. `tls.enabled` and `enableTls`
 * switch on all of `tls`, and `storage: sql` switches on all of `sql`.
 */
static const json_t *switching_value(Pool *pool, const ProbeField *candidate,
                                     const ProbeField *field)
{
    if (!candidate->has_choices || candidate == field || !is_within(field, candidate->parent))
        return NULL;
    const char *rest = plain_name(pool, field->name + strlen(candidate->parent->name));
    if (schema_has_type(candidate->schema, "boolean")) {
        const char *stem = without_word(pool, plain_name(pool, candidate->key), "enabled");
        return starts_with(rest, without_word(pool, stem, "enable")) ? json_true() : NULL;
    }
    const json_t *value;
    EACH_ITEM (value, candidate->values) {
        const char *word = json_is_string(value) ? plain_name(pool, json_string_value(value)) : "";
        if (*word && starts_with(rest, word))
            return value;
    }
    return choice_ending_like(pool, candidate, field);
}

static bool is_free_text(const ProbeField *field)
{
    return !field->has_choices && json_is_string(json_array_get(field->values, 0));
}

static size_t first_word_length(const char *key)
{
    size_t length = 0;
    while ((key[length] >= 'a' && key[length] <= 'z') || is_digit(key[length]))
        length++;
    return length;
}

static bool is_sibling(const ProbeField *other, const ProbeField *field)
{
    if (other->parent != field->parent)
        return false;
    size_t length = first_word_length(field->key);
    bool starts_alike =
        length == first_word_length(other->key) && memcmp(field->key, other->key, length) == 0;
    return starts_alike ||
           (field->parent->parent &&
            json_object_size(dig(field->parent->schema, "properties")) <= SMALL_MAP);
}

/* Whether `other` may be needed, as a server is, by the choice that switches `field` on. */
static bool is_under_same_choice(const FieldList *list, const ProbeField *other,
                                 const ProbeField *field)
{
    if (!is_within(field->parent, other->parent))
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (json_is_string(switching_value(list->pool, list->fields[i], field)) &&
            switching_value(list->pool, list->fields[i], other))
            return true;
    return false;
}

/* Only the nearest of the fields that a switch turns on are likely to be needed for it to work. */
static bool is_needed_by_switch(const FieldList *list, const ProbeField *other,
                                const ProbeField *field)
{
    const json_t *value = switching_value(list->pool, field, other);
    size_t depth = 0;
    for (const ProbeField *map = other->parent; value && map != field->parent; map = map->parent)
        depth++;
    return value && !other->names_input && depth <= (json_is_string(value) ? 2 : 0);
}

bool is_switch(const FieldList *list, const ProbeField *field)
{
    for (size_t i = 0; field->has_choices && i < list->count; i++)
        if (is_free_text(list->fields[i]) && is_needed_by_switch(list, list->fields[i], field))
            return true;
    return false;
}

/* ---- Fields that a rule binds together ---- */

/* The texts of the map's CEL rules. A choice among required fields is worded as one more. */
static json_t *rules_of(Pool *pool, const ProbeField *map)
{
    json_t *rules = new_array(pool);
    const json_t *each, *key;
    EACH_ITEM (each, dig(map->schema, VALIDATION_RULES))
        append(pool, rules, replace_text(pool, dig(each, "rule"), ".?", "."));
    Text choice = {.pool = pool};
    EACH_ITEM (each, dig(map->schema, dig(map->schema, "oneOf") ? "oneOf" : "anyOf"))
        EACH_ITEM (key, dig(each, "required"))
            text_add_format(&choice, "self.%s ", text_of_json(pool, key));
    if (choice.length)
        append(pool, rules, new_text(pool, text_string(&choice)));
    return rules;
}

/* In "self.tls.enabled" a rule names that switch, and not the map that holds it. */
static bool is_named_by(Pool *pool, const json_t *rule, const ProbeField *map,
                        const ProbeField *field)
{
    if (!is_within(field, map))
        return false;
    const char *name = format_text(pool, "self%s", field->name + strlen(map->name));
    for (const char *at = text_of_json(pool, rule); (at = strstr(at, name));) {
        at += strlen(name);
        if (!is_name_character(*at) && (*at != '.' || field->values))
            return true;
    }
    return false;
}

static void add_others_named_by(const FieldList *list, const json_t *rule, const ProbeField *map,
                                const ProbeField *field, json_t *names)
{
    const ProbeField *named = field;
    while (named != map && !is_named_by(list->pool, rule, map, named))
        named = named->parent;
    for (size_t i = map->number; named != map && i < list->count; i++) {
        const ProbeField *other = list->fields[i];
        if (other != field && !is_within(field, other) && !has_text_item(names, other->name) &&
            is_named_by(list->pool, rule, map, other))
            append(list->pool, names, new_text(list->pool, other->name));
    }
}

json_t *fields_bound_to(const FieldList *list, const ProbeField *field)
{
    json_t *names = new_array(list->pool);
    for (const ProbeField *map = field->parent; map; map = map->parent) {
        const json_t *rules = rules_of(list->pool, map), *rule;
        EACH_ITEM (rule, rules)
            add_others_named_by(list, rule, map, field, names);
    }
    return names;
}

/* ---- Contexts ---- */

static bool turn_on_switches(const FieldList *list, const ProbeField *field, json_t *spec)
{
    bool has_changed = false;
    for (size_t i = 0; i < list->count; i++) {
        const ProbeField *other = list->fields[i];
        const json_t *value = switching_value(list->pool, other, field);
        const json_t *now = other->in_sample ? other->in_sample : dig(other->schema, "default");
        if (value && !same_json(value, now)) {
            put(list->pool, reach(list, spec, other->parent), other->key, value);
            has_changed = true;
        }
    }
    return has_changed;
}

static bool fill_neighbours(const FieldList *list, const ProbeField *field, json_t *spec)
{
    bool has_changed = false;
    for (size_t i = 0; i < list->count; i++) {
        const ProbeField *other = list->fields[i];
        if (other == field || !is_free_text(other) || other->in_sample ||
            dig(other->schema, "default"))
            continue;
        if (is_sibling(other, field) || is_needed_by_switch(list, other, field) ||
            is_under_same_choice(list, other, field)) {
            put(list->pool, reach(list, spec, other->parent), other->key,
                json_array_get(other->values, 0));
            has_changed = true;
        }
    }
    return has_changed;
}

json_t *switched_on_for(const FieldList *list, const ProbeField *field)
{
    json_t *spec = base_for(list, field);
    return turn_on_switches(list, field, spec) ? spec : NULL;
}

json_t *contexts_for(const FieldList *list, const ProbeField *field)
{
    json_t *contexts = new_array(list->pool);
    json_t *spec = base_for(list, field);
    if (turn_on_switches(list, field, spec))
        append(list->pool, contexts, deep_copy(list->pool, spec));
    if (fill_neighbours(list, field, spec))
        append(list->pool, contexts, spec);
    return contexts;
}
