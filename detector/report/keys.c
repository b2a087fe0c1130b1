/*
 * Gives each member of a report its key in JSON, and says whether it may hold a value or a secret.
 * Writing, masking, reading and copying a report all follow these tables.
 */
#include "report/report.h"

#include "secrets/mask.h"

typedef enum {
    TEXT,
    WORD,    /* An enum, with its words in `detail`. */
    FLAG,    /* It is written as true. */
    NO_FLAG, /* It is written as false. */
    COUNT,   /* A size_t. */
    NUMBER,  /* A size_t that counts from 1, and is written as an index from 0. */
    JSON,    /* A json_t pointer. */
    PATCH,   /* The same, but it is shown whole or not at all. */
    PART,    /* A struct, with its Layout in `detail`. Its first member says if it is there. */
    LIST,    /* A ARRAY_OF(), with the Layout of its items in `detail`. */
} KeyType;

enum {
    ALWAYS = 1,     /* It is written even if it is empty, false or zero. */
    NO_VALUE = 2,   /* It holds only names, paths or fixed words, so --hide-values shows it. */
    MASKED = 4,     /* It may hold a secret. */
    PATHS = 8,      /* It is a path or an array of paths, in which a key may quote a secret. */
    UNWRITTEN = 16, /* It is only copied. */
};

typedef struct {
    const char *name; /* NULL for the only key of a list's item that is a bare value. */
    KeyType type;
    unsigned offset;
    unsigned flags;
    const void *detail;
} Key;

typedef struct {
    size_t size;
    const Key *keys;
    size_t count;
} Layout;

#define LAYOUT(Type, keys)                                                                         \
    {                                                                                              \
        sizeof(Type), keys, COUNT_OF(keys)                                                         \
    }

/* ---- The tables ---- */

#define IDENTITY_KEYS                                                                              \
    {"apiVersion", TEXT, AT(identity.api_version), ALWAYS | NO_VALUE},                             \
        {"kind", TEXT, AT(identity.kind), ALWAYS | NO_VALUE},                                      \
        {"namespace", TEXT, AT(identity.namespace), ALWAYS | NO_VALUE},                            \
    {                                                                                              \
        "name", TEXT, AT(identity.name), ALWAYS | NO_VALUE                                         \
    }

#define AT(member) offsetof(Note, member)
static const Key note_keys[] = {
    {"type", WORD, AT(type), NO_VALUE, note_words},
    {"path", TEXT, AT(path), ALWAYS | NO_VALUE | PATHS},
    {"message", TEXT, AT(message), MASKED},
    {"waiver", NUMBER, AT(waiver), NO_VALUE},
    {"because", JSON, AT(because), NO_VALUE | PATHS},
};
static const Layout note_layout = LAYOUT(Note, note_keys);
#undef AT

#define AT(member) offsetof(ReportFinding, member)
static const Key finding_keys[] = {
    {"type", WORD, AT(type), NO_VALUE, finding_words},
    {"path", TEXT, AT(path), ALWAYS | NO_VALUE | PATHS},
    {"because", JSON, AT(because), NO_VALUE | PATHS},
    {"expected", JSON, AT(expected), MASKED},
    {"actual", JSON, AT(actual), MASKED},
    {"manager", TEXT, AT(manager)},
    {"time", TEXT, AT(time)},
    {"acceptWith", JSON, AT(accept_with), MASKED},
    {"message", TEXT, AT(message), MASKED},
    {"immutable", FLAG, AT(is_immutable), NO_VALUE},
    {"destructive", FLAG, AT(is_destructive), NO_VALUE},
    {"dataLoss", TEXT, AT(data_loss)},
    {"operatorApplies", FLAG, AT(is_made), NO_VALUE},
    {"operatorApplies", NO_FLAG, AT(is_never_made), NO_VALUE},
    {"existing", FLAG, AT(is_existing), NO_VALUE},
};
static const Layout finding_layout = LAYOUT(ReportFinding, finding_keys);
#undef AT

static const Key health_keys[] = {
    {"status", WORD, offsetof(Health, level), NO_VALUE, health_words},
    {"message", TEXT, offsetof(Health, message), ALWAYS},
};
static const Layout health_layout = LAYOUT(Health, health_keys);

static const Key change_keys[] = {
    {"path", TEXT, offsetof(PossibleChange, path), ALWAYS | NO_VALUE | PATHS},
    {"because", JSON, offsetof(PossibleChange, because), NO_VALUE | PATHS},
    {"message", TEXT, offsetof(PossibleChange, message), MASKED},
};
static const Layout change_layout = LAYOUT(PossibleChange, change_keys);

static const Key effect_keys[] = {
    {"type", WORD, offsetof(Effect, type), NO_VALUE, effect_words},
    {"path", TEXT, offsetof(Effect, path), ALWAYS | NO_VALUE | PATHS},
    {"message", TEXT, offsetof(Effect, message), MASKED},
};
static const Layout effect_layout = LAYOUT(Effect, effect_keys);

#define AT(member) offsetof(ReportObject, member)
static const Key object_keys[] = {
    IDENTITY_KEYS,
    {"action", WORD, AT(action), NO_VALUE, action_words},
    {"restartsPods", FLAG, AT(restarts_pods), ALWAYS | NO_VALUE},
    {"findings", LIST, AT(findings), ALWAYS | NO_VALUE, &finding_layout},
    {"notes", LIST, AT(notes), ALWAYS | NO_VALUE, &note_layout},
    {"patch", PATCH, AT(patch)},
    {"patchWithheld", FLAG, AT(is_patch_hidden), NO_VALUE},
    {"health", PART, AT(health), NO_VALUE, &health_layout},
    {"podsHoldData", FLAG, AT(pods_hold_data), UNWRITTEN},
    {"outcome", WORD, AT(outcome), NO_VALUE, outcome_words},
    {"outcomeReason", TEXT, AT(outcome_reason)},
    {"revertedBy", TEXT, AT(reverted_by)},
    {"mayChange", LIST, AT(may_change), NO_VALUE, &change_layout},
    {"mayRestartPods", FLAG, AT(may_restart_pods), NO_VALUE},
    {"mayLoseData", FLAG, AT(may_lose_data), NO_VALUE},
    {"desired", JSON, AT(desired)},
};
static const Layout object_layout = LAYOUT(ReportObject, object_keys);
#undef AT

static const Key position_keys[] = {{NULL, COUNT, 0, ALWAYS | NO_VALUE}};
static const Layout position_layout = LAYOUT(size_t, position_keys);

#define AT(member) offsetof(ReportStep, member)
static const Key step_keys[] = {
    {"object", COUNT, AT(object), ALWAYS | NO_VALUE},
    {"waitsFor", LIST, AT(waits_for), ALWAYS | NO_VALUE, &position_layout},
    {"withheld", TEXT, AT(withheld), NO_VALUE | MASKED},
    {"losesData", FLAG, AT(loses_data), NO_VALUE},
    {"reliesOn", JSON, AT(relies_on), MASKED},
    {"undoesEdits", JSON, AT(undone_edits), NO_VALUE | PATHS},
};
static const Layout step_layout = LAYOUT(ReportStep, step_keys);
#undef AT

#define AT(member) offsetof(Report, member)
static const Key report_keys[] = {
    IDENTITY_KEYS,
    {"spec", TEXT, AT(spec), NO_VALUE},
    {"release", TEXT, AT(release)},
    {"verdict", WORD, AT(verdict), NO_VALUE, verdict_words},
    {"reason", TEXT, AT(reason), MASKED},
    {"needsUpdating", FLAG, AT(needs_updating), ALWAYS | NO_VALUE},
    {"notes", LIST, AT(notes), ALWAYS | NO_VALUE, &note_layout},
    {"objects", LIST, AT(objects), ALWAYS | NO_VALUE, &object_layout},
    {"plan", LIST, AT(plan), NO_VALUE, &step_layout},
    {"health", PART, AT(health), NO_VALUE, &health_layout},
    {"withoutManagedFields", COUNT, AT(without_managed_fields), NO_VALUE},
    {"waiverWarnings", JSON, AT(waiver_warnings)},
    {"context", TEXT, AT(context), NO_VALUE},
    {"edited", JSON, AT(edited), NO_VALUE | PATHS},
    {"effects", LIST, AT(effects), NO_VALUE, &effect_layout},
    {"mayChange", LIST, AT(may_change), NO_VALUE, &change_layout},
    {"upgrade", TEXT, AT(upgrade), NO_VALUE},
    {"removed", FLAG, AT(is_removed), NO_VALUE},
    {"replacedBy", TEXT, AT(replaced_by), NO_VALUE},
    {"pausesOperator", FLAG, AT(pauses_operator), NO_VALUE},
    {"operatorOf", TEXT, AT(operator_of), NO_VALUE},
};
static const Layout report_layout = LAYOUT(Report, report_keys);
#undef AT

/* Every ARRAY_OF() is laid out like this one. Its type differs, so it is reached with memcpy(). */
typedef ARRAY_OF(char) AnyList;

static AnyList list_at(const void *member)
{
    AnyList list;
    memcpy(&list, member, sizeof list);
    return list;
}

static void *add_item(Pool *pool, void *member, const Layout *layout)
{
    AnyList list = list_at(member);
    list.items = pool_grow(pool, list.items, list.count++, layout->size);
    memcpy(member, &list, sizeof list);
    return list.items + (list.count - 1) * layout->size;
}

/* ---- Writing ---- */

typedef struct {
    Pool *pool;
    Showing showing;
    Masker masker; /* Unused with SHOW_ALL. */
} JsonWriter;

static const json_t *mask_paths(const Masker *masker, const json_t *paths)
{
    if (!json_is_array(paths))
        return mask_path(masker, paths);
    json_t *masked = new_array(masker->pool);
    const json_t *path;
    EACH_ITEM (path, paths)
        append(masker->pool, masked, mask_path(masker, path));
    return masked;
}

/* What may be shown of a member's value. NULL if nothing may. */
static const json_t *shown_of(const JsonWriter *writer, const Key *key, const json_t *value)
{
    const Masker *masker = &writer->masker;
    if (key->flags & UNWRITTEN)
        return NULL;
    if (writer->showing == SHOW_ALL)
        return value;
    if ((writer->showing == SHOW_NO_VALUES && !(key->flags & NO_VALUE)) ||
        (key->type == PATCH && patch_holds_secret(masker, value)))
        return NULL;
    if (key->flags & MASKED)
        return key->type == TEXT ? mask_message(masker, value) : mask_value(masker, value);
    return key->flags & PATHS ? mask_paths(masker, value) : value;
}

static json_t *write_part(const JsonWriter *writer, const Layout *layout, const void *part);

static json_t *write_list(const JsonWriter *writer, const Key *key, AnyList list)
{
    const Layout *layout = key->detail;
    json_t *array = list.count || (key->flags & ALWAYS) ? new_array(writer->pool) : NULL;
    for (size_t i = 0; i < list.count; i++)
        append(writer->pool, array, write_part(writer, layout, list.items + i * layout->size));
    return array;
}

static json_t *write_text(Pool *pool, const Key *key, const char *text)
{
    return (text && *text) || (key->flags & ALWAYS) ? new_text(pool, text ? text : "") : NULL;
}

/* NULL if the key is left out. */
static const json_t *write_member(const JsonWriter *writer, const Key *key, const void *member)
{
    Pool *pool = writer->pool;
    bool always = key->flags & ALWAYS;
    switch (key->type) {
    case TEXT:
        return write_text(pool, key, *(const char *const *)member);
    case WORD:
        return write_text(pool, key, ((const char *const *)key->detail)[*(const unsigned *)member]);
    case FLAG:
        return *(const bool *)member ? json_true() : always ? json_false() : NULL;
    case NO_FLAG:
        return *(const bool *)member ? json_false() : NULL;
    case COUNT:
    case NUMBER: {
        size_t number = *(const size_t *)member;
        return number || always ? new_integer(pool, (int64_t)number - (key->type == NUMBER)) : NULL;
    }
    case PART:
        return *(const unsigned *)member ? write_part(writer, key->detail, member) : NULL;
    case LIST:
        return write_list(writer, key, list_at(member));
    default:
        return *(json_t *const *)member;
    }
}

static json_t *write_part(const JsonWriter *writer, const Layout *layout, const void *part)
{
    if (!layout->keys->name)
        return (json_t *)write_member(writer, layout->keys, part);
    json_t *json = new_object(writer->pool);
    for (const Key *key = layout->keys; key < layout->keys + layout->count; key++) {
        const json_t *value = write_member(writer, key, (const char *)part + key->offset);
        const json_t *shown = value ? shown_of(writer, key, value) : NULL;
        put(writer->pool, json, key->name, shown);
        if (value && !shown && key->type == PATCH)
            put(writer->pool, json, "patchWithheld", json_true());
    }
    return json;
}

json_t *report_to_json(Pool *pool, const Report *report, Showing showing)
{
    JsonWriter writer = {pool, showing};
    if (showing != SHOW_ALL)
        writer.masker = masker_new(pool, report->secrets);
    json_t *json = write_part(&writer, &report_layout, report);
    /* An error also goes to standard error, so it is worded without values where it arises. */
    if (showing == SHOW_NO_VALUES && report->verdict == VERDICT_ERROR)
        put_text(pool, json, "reason", report->reason);
    return json;
}

json_t *note_json(Pool *pool, const Note *note)
{
    return write_part(&(JsonWriter){pool, SHOW_ALL}, &note_layout, note);
}

/* ---- Reading ---- */

static unsigned position_of_word(const char *const *words, const char *word)
{
    for (unsigned i = 0; words[i]; i++)
        if (same_text(words[i], word))
            return i;
    return 0;
}

static void read_part(Pool *pool, const Layout *layout, void *part, json_t *json);

static void read_member(Pool *pool, const Key *key, void *member, json_t *json)
{
    json_t *item;
    switch (key->type) {
    case TEXT:
        *(const char **)member = json_is_string(json) ? json_string_value(json) : "";
        break;
    case WORD:
        *(unsigned *)member = position_of_word(key->detail, json_string_value(json));
        break;
    case FLAG:
    case NO_FLAG:
        *(bool *)member = key->type == FLAG ? json_is_true(json) : json_is_false(json);
        break;
    case COUNT:
    case NUMBER:
        *(size_t *)member = (size_t)json_integer_value(json) + (json && key->type == NUMBER);
        break;
    case PART:
        read_part(pool, key->detail, member, json);
        break;
    case LIST:
        EACH_ITEM (item, json)
            read_part(pool, key->detail, add_item(pool, member, key->detail), item);
        break;
    default:
        *(json_t **)member = json;
    }
}

static void read_part(Pool *pool, const Layout *layout, void *part, json_t *json)
{
    for (const Key *key = layout->keys; key < layout->keys + layout->count; key++)
        read_member(pool, key, (char *)part + key->offset,
                    key->name ? json_object_get(json, key->name) : json);
}

void report_read(Pool *pool, Report *report, json_t *json)
{
    read_part(pool, &report_layout, report, pool_keep(pool, json_incref(json)));
    report->showing = SHOW_ALL;
}

/* ---- Copying ---- */

static void copy_part(Pool *pool, const Layout *layout, void *copy, const void *part);

static void copy_member(Pool *pool, const Key *key, void *copy, const void *member)
{
    static const size_t sizes[] = {[WORD] = sizeof(unsigned),
                                   [FLAG] = sizeof(bool),
                                   [NO_FLAG] = sizeof(bool),
                                   [COUNT] = sizeof(size_t),
                                   [NUMBER] = sizeof(size_t)};
    const Layout *layout = key->detail;
    if (key->type == TEXT) {
        const char *text = *(const char *const *)member;
        *(const char **)copy = text && *text ? copy_bytes(pool, text, strlen(text)) : "";
    } else if (key->type == JSON || key->type == PATCH) {
        json_t *json = *(json_t *const *)member;
        *(json_t **)copy = json ? pool_keep(pool, json_incref(json)) : NULL;
    } else if (key->type == PART) {
        copy_part(pool, layout, copy, member);
    } else if (key->type == LIST) {
        AnyList list = list_at(member);
        for (size_t i = 0; i < list.count; i++)
            copy_part(pool, layout, add_item(pool, copy, layout), list.items + i * layout->size);
    } else {
        memcpy(copy, member, sizes[key->type]);
    }
}

static void copy_part(Pool *pool, const Layout *layout, void *copy, const void *part)
{
    for (const Key *key = layout->keys; key < layout->keys + layout->count; key++)
        copy_member(pool, key, (char *)copy + key->offset, (const char *)part + key->offset);
}

void report_copy(Pool *pool, Report *copy, const Report *report)
{
    copy_part(pool, &report_layout, copy, report);
}
