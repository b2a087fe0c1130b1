/* Walks a value to validate it, and checks the keywords for maps, lists and all types. */
#include "crd/schema_check.h"

enum { MAX_WORK = 20 * 1000 * 1000, STEPS_PER_VALUE = 20 };

static void validate(const Check *check);

static void keep_first(const Check *check, const char **slot, const char *format, va_list arguments)
{
    Pool *pool = check->validator->pool;
    if (*slot)
        return;
    *slot = format_text(pool, "%s %s", schema_path(pool, check->location),
                        format_list(pool, format, arguments));
    check->validator->work -= (int64_t)strlen(*slot);
}

void schema_invalid(const Check *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    keep_first(check, &check->validity->error, format, arguments);
    va_end(arguments);
}

void schema_uncertain(const Check *check, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    keep_first(check, &check->validity->uncertainty, format, arguments);
    va_end(arguments);
}

bool schema_spend(const Check *check, size_t steps)
{
    check->validator->work -= (int64_t)steps;
    if (check->validator->work <= 0)
        schema_uncertain(check, "takes too much work to validate");
    return check->validator->work > 0;
}

void schema_check_size(const Check *check, size_t size, const char *least, const char *most)
{
    const json_t *minimum = field_of(check->schema, least);
    const json_t *maximum = field_of(check->schema, most);
    if (json_is_number(minimum) && (double)size < json_number_value(minimum))
        schema_invalid(check, "has a size of %zu, below its %s", size, least);
    if (json_is_number(maximum) && (double)size > json_number_value(maximum))
        schema_invalid(check, "has a size of %zu, above its %s", size, most);
}

static bool is_of_type(const json_t *value, const char *type)
{
    static const char *const types[] = {
        [JSON_OBJECT] = "object",   [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "integer", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
        [JSON_FALSE] = "boolean",   [JSON_NULL] = "null",
    };
    return same_text(type, types[json_typeof(value)]) ||
           (same_text(type, "number") && json_is_number(value)) ||
           (same_text(type, "integer") && schema_is_whole(value));
}

static void check_type(const Check *check)
{
    const json_t *value = check->value;
    bool either = json_is_true(field_of(check->schema, "x-kubernetes-int-or-string"));
    const char *type = either ? "integer" : dig_text(check->schema, "type");
    bool formatted = schema_knows_format(dig_text(check->schema, "format"));
    bool fits = !type || is_of_type(value, type) || (either && json_is_string(value)) ||
                (json_is_null(value) && json_is_true(field_of(check->schema, "nullable")));
    /*
     * If the schema has a string format, the server accepts some values of the wrong type, and
     * rejects some non-strings although no type is declared.
     */
    bool erratic =
        type ? !fits && (json_is_string(value) || json_is_array(value)) : !json_is_string(value);
    if (formatted && erratic)
        schema_uncertain(check, "is %s, and has a format for strings", json_kind_name(value));
    else if (!fits)
        schema_invalid(check, "is %s, and must be of type %s%s", json_kind_name(value), type,
                       either ? " or string" : "");
}

/* The server casts a value to each choice's Go type: 1.5 may pass for 1, and 65 for "A". */
static bool may_be_cast_to(const json_t *value, const json_t *choice)
{
    if (json_is_integer(value))
        return json_is_string(choice) &&
               count_code_points(json_string_value(choice), json_string_length(choice)) == 1;
    double distance = json_number_value(value) - json_number_value(choice);
    return json_is_real(value) && schema_is_whole(choice) && distance > -1 && distance < 1;
}

static void check_enum(const Check *check)
{
    const json_t *choices = field_of(check->schema, "enum");
    const json_t *choice;
    bool castable = false;
    if (json_array_size(choices) == 0 || !schema_spend(check, json_array_size(choices)))
        return;
    EACH_ITEM (choice, choices) {
        /* The server never matches null against an enum, even one that lists it. */
        if (!json_is_null(choice) && same_json(choice, check->value))
            return;
        castable |= may_be_cast_to(check->value, choice);
    }
    if (castable)
        schema_uncertain(check,
                         "is not in its enum, but the server may cast it to a value that is");
    else
        schema_invalid(check, "is not one of the values in its enum");
}

static void check_child(const Check *parent, const json_t *schema, const json_t *value,
                        Location location)
{
    Check child = {parent->validator, schema, value, &location, parent->validity};
    if (json_is_false(schema))
        schema_invalid(&child, "is not an allowed field");
    else
        validate(&child);
}

static void check_map(const Check *check)
{
    const char *key;
    const json_t *child;
    const json_t *required = field_of(check->schema, "required");
    if (!schema_spend(check, json_object_size(check->value) + json_array_size(required)))
        return;
    schema_check_size(check, json_object_size(check->value), "minProperties", "maxProperties");
    EACH_ITEM (child, required)
        if (json_is_string(child) && !json_object_get(check->value, json_string_value(child)))
            schema_invalid(check, "lacks the required field \"%s\"", json_string_value(child));
    EACH_FIELD (key, child, check->value)
        check_child(check, schema_of_key(check->schema, key), child,
                    (Location){check->location, key});
}

static void check_list(const Check *check)
{
    const json_t *items = field_of(check->schema, "items");
    const json_t *item;
    if (!schema_spend(check, json_array_size(check->value)))
        return;
    schema_check_size(check, json_array_size(check->value), "minItems", "maxItems");
    if (json_is_array(items))
        schema_uncertain(check, "has a schema for each position, which is not evaluated");
    EACH_ITEM (item, check->value)
        check_child(check, items, item, (Location){check->location, NULL, item_index});
    schema_check_unique_items(check);
}

/*
 * How many of the schemas in an allOf, anyOf, oneOf or not the value is certain to match, and how
 * many it may match.
 */
typedef struct {
    size_t surely, possibly;
    const char *uncertainty;
} Fits;

static void try_alternative(const Check *check, const json_t *schema, Fits *fits)
{
    Validity validity = {0};
    validate(&(Check){check->validator, schema, check->value, check->location, &validity});
    fits->surely += !validity.error && !validity.uncertainty;
    fits->possibly += !validity.error;
    if (!validity.error && validity.uncertainty)
        fits->uncertainty = validity.uncertainty;
}

static void check_alternatives(const Check *check, const char *keyword, size_t least, size_t most)
{
    const json_t *alternatives = field_of(check->schema, keyword);
    const json_t *alternative;
    Fits fits = {0};
    if (json_is_object(alternatives))
        try_alternative(check, alternatives, &fits);
    else if (!json_array_size(alternatives) || !schema_spend(check, json_array_size(alternatives)))
        return;
    EACH_ITEM (alternative, alternatives)
        try_alternative(check, alternative, &fits);
    if (fits.possibly < least || fits.surely > most)
        schema_invalid(check, "breaks the \"%s\" of its schema", keyword);
    else if ((fits.surely < least || fits.possibly > most) && !check->validity->uncertainty)
        check->validity->uncertainty = fits.uncertainty;
}

static void check_logic(const Check *check)
{
    check_alternatives(check, "allOf", json_array_size(field_of(check->schema, "allOf")), SIZE_MAX);
    check_alternatives(check, "anyOf", 1, SIZE_MAX);
    check_alternatives(check, "oneOf", 1, 1);
    check_alternatives(check, "not", 0, 0);
}

/*
 * A CEL rule that reads oldSelf may reject even an unchanged value, as "self > oldSelf" does. The
 * usual rule for an immutable field never does.
 */
static bool may_refuse_unchanged(const char *rule)
{
    static const char *const immutability[] = {"self == oldSelf", "oldSelf == self",
                                               "self==oldSelf", NULL};
    return strstr(rule, "oldSelf") && !is_one_of(rule, immutability);
}

static void note_cel_rules(const Check *check)
{
    Pool *pool = check->validator->pool;
    const json_t *entry;
    EACH_ITEM (entry, field_of(check->schema, VALIDATION_RULES)) {
        const char *rule = text_at(entry, "rule");
        if (!schema_spend(check, 1 + strlen(rule)))
            return;
        schema_uncertain(check, "has validation rules (CEL), which are not evaluated");
        if (!check->validity->uncertainty_if_unchanged && may_refuse_unchanged(rule))
            check->validity->uncertainty_if_unchanged =
                format_text(pool, "%s has a validation rule on oldSelf, which is not evaluated",
                            schema_path(pool, check->location));
    }
}

static void note_unsupported_keywords(const Check *check)
{
    static const char *const keywords[] = {"$ref", "patternProperties", "dependencies",
                                           "additionalItems", "uniqueItems"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        const json_t *setting = field_of(check->schema, keywords[i]);
        if (setting && !json_is_false(setting))
            schema_uncertain(check, "has \"%s\", which a structural schema may not", keywords[i]);
    }
}

static void validate(const Check *check)
{
    static void (*const check_by_type[JSON_NULL + 1])(const Check *) = {
        [JSON_OBJECT] = check_map,           [JSON_ARRAY] = check_list,
        [JSON_STRING] = schema_check_string, [JSON_INTEGER] = schema_check_number,
        [JSON_REAL] = schema_check_number,
    };
    if (!json_is_object(check->schema) || check->validity->error ||
        !schema_spend(check, STEPS_PER_VALUE))
        return;
    check_type(check);
    check_enum(check);
    if (json_is_null(check->value))
        return;
    note_cel_rules(check);
    note_unsupported_keywords(check);
    if (check_by_type[json_typeof(check->value)])
        check_by_type[json_typeof(check->value)](check);
    check_logic(check);
}

Validity schema_validate(Pool *pool, const json_t *schema, const json_t *value,
                         const Location *location)
{
    Validator validator = {pool, MAX_WORK};
    Validity validity = {0};
    if (value)
        validate(&(Check){&validator, schema, value, location, &validity});
    return validity;
}
