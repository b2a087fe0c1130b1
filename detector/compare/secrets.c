/* Recognises secret values, and masks them in reports. */
#include "compare/secrets.h"

#define MASK "***"

/* A shorter secret is hidden only where it stands alone: too much text would contain it. */
enum { SHORTEST_PART = 4, LONGEST_WORD = 16 };

static const char *const secret_words[] = {"password",   "passwd",      "pwd",    "pass",
                                           "passphrase", "token",       "secret", "apikey",
                                           "credential", "credentials", NULL};

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* As the P of dbPassword, and the T of APIToken. A letter comes before it. */
static bool starts_word(const char *at)
{
    return is_upper(*at) && (!is_upper(at[-1]) || (is_letter(at[1]) && !is_upper(at[1])));
}

/* Step back over the last word of dbPassword or DB_PASSWORD, and give it in lower case. */
static const char *previous_word(const char *start, const char **cursor, char word[LONGEST_WORD])
{
    const char *end = *cursor;
    while (end > start && !is_letter(end[-1]))
        end--;
    const char *at = end;
    while (at > start && is_letter(at[-1]) && !(at < end && starts_word(at)))
        at--;
    size_t length = end - at < LONGEST_WORD ? (size_t)(end - at) : 0;
    for (size_t i = 0; i < length; i++)
        word[i] = (char)(at[i] | 0x20);
    word[length] = '\0';
    *cursor = at;
    return word;
}

/* PGPASSWORD is one word. */
static bool is_secret_word(const char *word)
{
    return is_one_of(word, secret_words) || strstr(word, "password");
}

static bool is_secret_name(const char *name)
{
    char word[LONGEST_WORD];
    const char *cursor = name + strlen(name);
    previous_word(name, &cursor, word);
    if (is_one_of(word, (const char *[]){"name", "key", "authorization", NULL}))
        return !same_text(word, "name");
    while (!is_secret_word(word) && cursor > name)
        previous_word(name, &cursor, word);
    return is_secret_word(word);
}

static bool is_literal(const char *value)
{
    value += strspn(value, " '\"");
    return *value && !strchr("\n&;,", *value) && !starts_with(value, "$(");
}

/* As in user:password@host, with or without a scheme, but not an image's name:tag@sha256:. */
static bool has_password_before(const char *text, const char *at_sign)
{
    const char *start = at_sign;
    const char *colon = NULL;
    while (start > text && at_sign - start < 512 && !strchr("/ \n", start[-1]))
        colon = *--start == ':' ? start : colon;
    bool is_address = (start - text >= 3 && starts_with(start - 3, "://")) ||
                      ((start == text || start[-1] != '/') && !starts_with(at_sign, "@sha"));
    return is_address && colon && colon + 1 < at_sign && is_literal(colon + 1);
}

/* In free text most keys are no secret, as in topologyKey. */
static bool ends_in_secret_name(const char *text, const char *end)
{
    static const char *const kinds_of_key[] = {"api", "access", "secret", "private", NULL};
    char word[LONGEST_WORD];
    if (end - text >= 4 && starts_with(end - 4, "_KEY"))
        return true;
    if (!same_text(previous_word(text, &end, word), "key"))
        return is_secret_word(word);
    return is_one_of(previous_word(text, &end, word), kinds_of_key);
}

/* As in --password=x, api_key = x or "token: x". */
static bool assigns_secret(const char *text, const char *sign)
{
    const char *end = sign - (sign > text && (sign[-1] == '"' || sign[-1] == ' '));
    if (end == text || !is_letter(end[-1]) || (*sign == ':' && sign[1] != ' ' && sign[1] != '"'))
        return false;
    return ends_in_secret_name(text, end) && is_literal(sign + 1);
}

static bool looks_secret(const char *text)
{
    for (const char *at = text; (at = strpbrk(at, "@=:")); at++)
        if (*at == '@' ? has_password_before(text, at) : assigns_secret(text, at))
            return true;
    return false;
}

static void add_secret(CompareContext *context, const char *text)
{
    if (text && *text)
        put(context->pool, context->secrets, text, json_true());
}

static void add_all(CompareContext *context, const json_t *json)
{
    const char *key;
    const json_t *child;
    add_secret(context, json_string_value(json));
    EACH_FIELD (key, child, json)
        add_all(context, child);
    EACH_ITEM (child, json)
        add_all(context, child);
}

static bool is_named_secret(const Place *place)
{
    const Place *parent = place->parent;
    if (!parent || place->is_item)
        return false;
    if (same_text(place->key, "value") && parent->is_item)
        return is_secret_name(parent->key ? parent->key : dig_text_or_empty(parent->live, "name"));
    bool is_users_name = parent->shape->kind == SHAPE_MAP || parent->shape->keeps_empty;
    return (is_users_name && is_secret_name(place->key)) ||
           (same_text(place->key, "key") && same_text(parent->key, "tls"));
}

/* `object` is the live object that the place is in, or NULL for an expected value. */
static void collect_by_name(CompareContext *context, const Place *place, const json_t *object)
{
    const char *key;
    const json_t *json;
    if (json_is_string(place->live) &&
        ((place_inherited_flags(place) & FIELD_SECRET) || is_named_secret(place)))
        add_all(context, place->live);
    if (place_depth(place) > MAX_NESTING)
        pool_fail_at(context->pool, live_error_pointer(context, object), -1,
                     "an object is nested more than %d levels deep", MAX_NESTING);
    EACH_FIELD (key, json, place->live) {
        Place child = place_of_member(place, key, NULL, json);
        collect_by_name(context, &child, object);
    }
    EACH_ITEM (json, place->live) {
        Place child = place_of_item(place, NULL, json_index, NULL, json);
        collect_by_name(context, &child, object);
    }
}

static bool is_sensitive(Value value)
{
    return (value.source && (value.source->secret || value.source->sensitive)) ||
           (value.because && value.because->secret);
}

static void collect_by_trace(CompareContext *context, Value desired, const json_t *live);

/* Items pair by name. Of those that do not, any may be an older form of a secret one. */
static void collect_items_by_trace(CompareContext *context, Value desired, const json_t *live)
{
    const Trace *trace = value_deep_trace(context->pool, desired);
    if (!is_sensitive((Value){.source = desired.source, .because = trace}))
        return;
    Names named = names_new(context->pool, desired.count);
    for (size_t i = 0; i < desired.count; i++) {
        const Value *name = value_member(desired.items[i], "name");
        name = name ? name : &desired.items[i];
        if (name->kind == VALUE_TEXT)
            names_set(named, name->text, i);
        collect_by_trace(context, desired.items[i], NULL);
    }
    const json_t *item;
    EACH_ITEM (item, live) {
        const char *name = json_is_string(item) ? json_string_value(item) : dig_text(item, "name");
        size_t index = name ? names_get(named, name) : NOWHERE;
        if (index != NOWHERE)
            collect_by_trace(context, desired.items[index], item);
        else
            add_all(context, json_is_object(item) && name ? field_of(item, "value") : item);
    }
}

/* What stands where a sensitive field lands is secret too: it is that field's older value. */
static void collect_by_trace(CompareContext *context, Value desired, const json_t *live)
{
    if (desired.kind == VALUE_MAP) {
        for (size_t i = 0; i < desired.count; i++)
            collect_by_trace(context, desired.members[i].value,
                             field_of(live, desired.members[i].key));
    } else if (desired.kind == VALUE_LIST) {
        collect_items_by_trace(context, desired, live);
    } else if (is_sensitive(desired)) {
        desired = value_as_text(context->pool, desired);
        if (desired.kind == VALUE_TEXT && (desired.source || context->has_sensitive_values))
            add_secret(context, desired.text);
        add_all(context, live);
    }
}

void secrets_collect(Comparison *comparison, const Place *place, const json_t *expected)
{
    Place as_expected = *place;
    as_expected.live = expected;
    collect_by_name(comparison->context, place, comparison->live);
    collect_by_name(comparison->context, &as_expected, NULL);
    if (place->desired)
        collect_by_trace(comparison->context, *place->desired, place->live);
    if (place->desired && comparison->context->has_sensitive_values)
        collect_by_trace(comparison->context, *place->desired, expected);
}

void secrets_collect_resource(CompareContext *context, Value resource)
{
    collect_by_trace(context, resource, NULL);
    context->has_sensitive_values = json_object_size(context->secrets) > 0;
}

static bool is_secret(const json_t *secrets, const json_t *string)
{
    const char *text = json_string_value(string);
    const char *secret;
    const json_t *unused;
    if (json_object_get(secrets, text) || looks_secret(text))
        return true;
    EACH_FIELD (secret, unused, secrets)
        if (strlen(secret) >= SHORTEST_PART &&
            find_bytes(text, json_string_length(string), secret, strlen(secret)))
            return true;
    return false;
}

/* As in [--password, x]. */
static bool follows_secret_flag(const json_t *list, size_t index)
{
    const char *flag = index ? json_string_value(json_array_get(list, index - 1)) : NULL;
    const char *value = json_string_value(json_array_get(list, index));
    if (!flag || !value || flag[0] != '-' || strchr(flag, '=') || value[0] == '-')
        return false;
    return ends_in_secret_name(flag, flag + strlen(flag)) && is_literal(value);
}

const json_t *secrets_mask(Pool *pool, const json_t *secrets, const json_t *json)
{
    if (json_is_string(json))
        return is_secret(secrets, json) ? new_text(pool, MASK) : json;
    if (!json_is_object(json) && !json_is_array(json))
        return json;
    json_t *copy = json_is_object(json) ? new_object(pool) : new_array(pool);
    bool changed = false;
    const char *key;
    const json_t *child;
    EACH_FIELD (key, child, json) {
        const json_t *masked = secrets_mask(pool, secrets, child);
        changed |= masked != child;
        put(pool, copy, key, masked);
    }
    EACH_ITEM (child, json) {
        const json_t *masked = follows_secret_flag(json, child_index)
                                   ? new_text(pool, MASK)
                                   : secrets_mask(pool, secrets, child);
        changed |= masked != child;
        append(pool, copy, masked);
    }
    return changed ? copy : json;
}
