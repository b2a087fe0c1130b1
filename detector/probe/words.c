/* Guesses what a string field takes from its name, its schema and its description. */
#include "base/quantity.h"
#include "probe/fields.h"

const char *marker_of(Pool *pool, size_t number, int variant)
{
    return format_text(pool, "probe%zu%c", number, 'a' + variant);
}

const char *fill_in(Pool *pool, const char *pattern, size_t number, int variant)
{
    Text text = {.pool = pool};
    for (; *pattern; pattern++) {
        if (*pattern == '@')
            text_add(&text, marker_of(pool, number, variant));
        else if (*pattern == '%')
            text_add_format(&text, "%zu", number);
        else if (*pattern == '#')
            text_add(&text, variant ? "9" : "7");
        else
            text_add_bytes(&text, pattern, 1);
    }
    return text_string(&text);
}

bool fits_schema(Pool *pool, const json_t *schema, const json_t *value)
{
    return !schema_validate(pool, schema, value, &(Location){NULL, "value", 0}).error;
}

bool ends_with_any(const char *text, const char *endings)
{
    size_t length = strlen(text);
    while (*endings) {
        size_t size = strcspn(endings, " ");
        if (size <= length && memcmp(text + length - size, endings, size) == 0)
            return true;
        endings += size + (endings[size] == ' ');
    }
    return false;
}

/* A name such as "name" or "size" says little without that of the map that holds it. */
static const char *telling_name(Pool *pool, const ProbeField *field)
{
    return plain_name(pool, format_text(pool, "%s%s", field->parent->key, field->key));
}

/* ---- Choices ---- */

static bool is_word_character(char c)
{
    return is_name_character(c) || c == '-' || c == '/';
}

/* Reads a list such as "`mem`, `sql` or `kafkasql`." It gives up at anything that is a sentence. */
static json_t *read_listed_words(Pool *pool, const char *text)
{
    json_t *words = new_array(pool);
    bool expects_word = true;
    while (*text && *text != '.' && *text != ';' && *text != ']' && *text != ')') {
        size_t length = 0;
        while (is_word_character(text[length]))
            length++;
        const char *word = copy_bytes(pool, text, length);
        if (*text == ',' || *text == '|' || same_text(word, "or") || same_text(word, "and")) {
            expects_word = true;
        } else if (length && !expects_word) {
            break;
        } else if (length) {
            append(pool, words, new_text(pool, word));
            expects_word = false;
        }
        text += length ? length : 1;
    }
    return json_array_size(words) > 1 ? words : NULL;
}

/* Reads a list such as "'a.b', or 'c', regex used". It ends at the first word without quotes. */
static json_t *read_quoted_words(Pool *pool, const char *text)
{
    json_t *words = new_array(pool);
    for (text += strspn(text, " :[("); *text == '"' || *text == '\'';) {
        const char *end = strchr(text + 1, *text);
        if (!end)
            break;
        append(pool, words, new_bytes(pool, text + 1, (size_t)(end - text - 1)));
        text = end + 1 + strspn(end + 1, ", ");
        text += starts_with(text, "or ") ? strlen("or ") : 0;
    }
    return json_array_size(words) > 1 ? words : NULL;
}

json_t *words_listed_in(Pool *pool, const char *text)
{
    static const char *const lead_ins[] = {"ne of",   "values are", "values:",        "ptions are",
                                           "ptions:", " either ",   "character (e.g."};
    for (size_t i = 0; i < COUNT_OF(lead_ins); i++) {
        const char *at = strstr(text, lead_ins[i]);
        json_t *words = at ? read_quoted_words(pool, at + strlen(lead_ins[i])) : NULL;
        if (at && !words)
            words = read_listed_words(pool, at + strlen(lead_ins[i]));
        if (words)
            return words;
    }
    return NULL;
}

/* A pattern such as "^(fast|slow)$" is an enum by another name. */
static json_t *choices_in_pattern(Pool *pool, const char *pattern)
{
    Text words = {.pool = pool};
    for (; *pattern; pattern++) {
        if (is_word_character(*pattern) || *pattern == '|')
            text_add_bytes(&words, pattern, 1);
        else if (!strchr("^$()", *pattern))
            return NULL;
    }
    return read_listed_words(pool, text_string(&words));
}

json_t *choices_of(Pool *pool, const ProbeField *field)
{
    static const char *const by_ending[][2] = {
        {"pullpolicy", "IfNotPresent, Always, Never"},
        {"loglevel logginglevel", "DEBUG, WARN"},
        {"accessmode accessmodes", "ReadWriteOnce, ReadWriteMany"},
        {"servicetype", "ClusterIP, NodePort, LoadBalancer"},
    };
    if (dig(field->schema, "enum"))
        return dig(field->schema, "enum");
    if (!schema_has_type(field->schema, "string"))
        return NULL;
    json_t *described = choices_in_pattern(pool, text_at(field->schema, "pattern"));
    if (!described)
        described = words_listed_in(pool, text_at(field->schema, "description"));
    for (size_t i = 0; !described && i < COUNT_OF(by_ending); i++)
        if (ends_with_any(telling_name(pool, field), by_ending[i][0]))
            return read_listed_words(pool, by_ending[i][1]);
    return described;
}

/* ---- Free text ---- */

/* Each row is chosen by the end of a field's name, or by its format. The first that fits counts. */
static const char *const FORMS[][2] = {
    {"version tag", "#.%"},
    {"image", "example.com/@:1.0"},
    {"repository", "example.com/@"},
    {"url uri endpoint", "https://@.example.com"},
    {"host hostname domain fqdn hosts hostnames", "@.example.com"},
    {"servers address", "@.example.com:9092"},
    {"memoryrequest requestsmemory", "3#Mi"},
    {"cpurequest requestscpu", "1#m"},
    {"size storage storagerequirements capacity memory memorylimit quota", "#Gi"},
    {"cpu cpulimit", "#"},
    {"timeout interval duration period delay ttl", "3#s"},
    {"path dir directory", "/@"},
    {"port", "810#"},
    {"schedule cron", "# 0 * * *"},
    {"cidr", "192.0.2.#/32"},
    {"ipv4 ipaddress clusterip balancerip", "192.0.2.#"},
    {"datetime", "2030-01-0#T00:00:00Z"},
};

static const char *form_by_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(FORMS); i++)
        if (ends_with_any(name, FORMS[i][0]))
            return FORMS[i][1];
    return NULL;
}

/* A value that is known to be right shows the form better than the name does. */
static const char *form_by_example(Pool *pool, const char *example)
{
    Quantity quantity;
    if (!example)
        return NULL;
    if (starts_with(example, "http://") || starts_with(example, "https://"))
        return form_by_name("url");
    if (ends_with_any(example, "Mi Gi") && quantity_parse(example, &quantity))
        return quantity < (Quantity)QUANTITY_ONE << 32 ? "#Gi" : "#00Gi";
    /* An operator that knows one version is likely to take another patch of it. */
    const char *patch = strrchr(example, '.');
    if (patch && !example[strspn(example, "v.0123456789")])
        return format_text(pool, "%.*s.2#", (int)(patch - example), example);
    return NULL;
}

json_t *guess_text(FieldList *list, const ProbeField *field, int variant)
{
    Pool *pool = list->pool;
    const char *example = json_string_value(field->in_sample);
    const char *likely[] = {
        form_by_example(pool, example ? example : dig_text(field->schema, "default")),
        form_by_name(plain_name(pool, text_at(field->schema, "format"))),
        form_by_name(telling_name(pool, field)), "@"};
    /* If the schema refuses those, any form that it takes will do. */
    for (size_t i = 0; i < COUNT_OF(likely) + COUNT_OF(FORMS); i++) {
        const char *form = i < COUNT_OF(likely) ? likely[i] : FORMS[i - COUNT_OF(likely)][1];
        json_t *text = form ? new_text(pool, fill_in(pool, form, field->number, variant)) : NULL;
        if (text && fits_schema(pool, field->schema, text))
            return text;
    }
    return NULL;
}

/* ---- Names of other objects ---- */

static const char *kind_named_by(Pool *pool, const ProbeField *field)
{
    static const char *const kinds[][3] = {
        {"Secret", "secret secrets secretname secretsname secretrefname secretkeyrefname", "ecret"},
        {"ConfigMap", "configmap configmapname configmaprefname configmapkeyrefname", "onfigMap"},
        {"PersistentVolumeClaim", "pvc pvcname claim claimname", "ersistentVolumeClaim"},
    };
    const char *description = text_at(field->schema, "description");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (ends_with_any(telling_name(pool, field), kinds[i][1]))
            return kinds[i][0];
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strstr(description, kinds[i][2]))
            return kinds[i][0];
    return NULL;
}

/* No schema tells which keys an operator looks for, so it gets the usual ones. */
static json_t *input_data(Pool *pool, const char *name)
{
    static const char *const usual_keys[] = {"password",    "username",     "tls.crt",
                                             "tls.key",     "ca.crt",       "token",
                                             "ca.password", "user.password"};
    json_t *data = new_object(pool);
    for (size_t i = 0; i < COUNT_OF(usual_keys); i++)
        put_text(pool, data, usual_keys[i], format_text(pool, "%s-%zu", name, i));
    return data;
}

bool add_named_input(FieldList *list, const ProbeField *field, const char *name)
{
    Pool *pool = list->pool;
    const char *kind = starts_with(name, "probe") ? kind_named_by(pool, field) : NULL;
    if (!kind)
        return false;
    json_t *input =
        pack(pool, "{sssss{ss}}", "apiVersion", "v1", "kind", kind, "metadata", "name", name);
    if (same_text(kind, "PersistentVolumeClaim"))
        put(pool, input, "spec",
            pack(pool, "{s[s]s{s{ss}}}", "accessModes", "ReadWriteOnce", "resources", "requests",
                 "storage", "1Gi"));
    else
        put(pool, input, same_text(kind, "Secret") ? "stringData" : "data", input_data(pool, name));
    put(pool, list->inputs, name, input);
    return true;
}
