/* Takes the secrets out of a recording, and puts back those that the resource itself holds. */
#include "base/base64_text.h"
#include "check/report_builder.h"
#include "compare/secrets.h"
#include "recording/recording.h"
#include "secrets/by_name.h"
#include "secrets/in_text.h"
#include "secrets/mask.h"

/* A shorter secret could be part of other words, and of the marks themselves. */
enum { SHORTEST_REPLACED = 8 };
enum { SHORTEST_DIGEST = 32 }; /* MD5 has this many hexadecimal digits. */

/* ---- Which texts are secret ---- */

static void learn_if_secret(CompareContext *context, const char *name, const char *text)
{
    if (text && *text && is_secret_variable(span_of(name), span_of(text)))
        put(context->pool, context->secrets, text, json_true());
}

static bool may_be_object_name(const char *text)
{
    return !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-.")] &&
           !looks_generated(span_of(text));
}

/* A field such as loginSecret may name a Secret, and a toleration's key is a label's. */
static bool may_hold_secret(Pool *pool, const char *field, const char *text)
{
    Span name = span_of(plain_name(pool, field));
    return text && !(strstr(name.start, "secret") && may_be_object_name(text)) &&
           (!span_ends_with(name, "key") || looks_generated(span_of(text)));
}

/* A "value" goes by the name beside it, or else by the key of its map, as in password.value. */
static bool is_secret_by_name(Pool *pool, const char *map_key, const json_t *map, const char *key)
{
    const char *text = json_string_value(json_object_get(map, key));
    const char *name = !same_text(key, "value") ? key
                       : dig_text(map, "name")  ? dig_text(map, "name")
                                                : map_key;
    return may_hold_secret(pool, name, text) && *text &&
           is_secret_variable(span_of(name), span_of(text));
}

static void learn_by_name(CompareContext *context, const json_t *part, const char *own_key)
{
    const char *key;
    const json_t *child;
    EACH_FIELD (key, child, part) {
        if (is_secret_by_name(context->pool, own_key, part, key))
            put(context->pool, context->secrets, json_string_value(child), json_true());
        learn_by_name(context, child, key);
    }
    EACH_ITEM (child, part)
        learn_by_name(context, child, "");
}

void learn_secrets_of_spec(CompareContext *context, const json_t *part)
{
    learn_by_name(context, part, "");
}

static void learn_from_secret(CompareContext *context, const json_t *secret)
{
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, dig(secret, "data"))
        if (json_is_string(value))
            learn_if_secret(context, key,
                            decode_base64_text(context->pool, json_string_value(value),
                                               json_string_length(value)));
}

static void learn_from_object(CompareContext *context, const json_t *object)
{
    Comparison *comparison = comparison_new(context, identity_of(object), NULL);
    Place root = comparison_root(comparison, NULL);
    secrets_collect(comparison, &root, object);
}

/* ---- Secrets that are copied from the resource ---- */

/* Maps the mark that refers to each text of the spec to that text. */
static void add_references(Pool *pool, json_t *references, const json_t *part, const char *path)
{
    const char *key;
    const json_t *child;
    if (json_string_length(part) && !strstr(path, MARK_END))
        put(pool, references, format_text(pool, SECRET_FROM("%s"), path), part);
    EACH_FIELD (key, child, part)
        add_references(pool, references, child, path_to_field(pool, path, key));
    EACH_ITEM (child, part)
        add_references(pool, references, child, format_text(pool, "%s[%zu]", path, child_index));
}

static json_t *references_to(Pool *pool, const json_t *resource)
{
    json_t *references = new_object(pool);
    add_references(pool, references, dig(resource, "spec"), "spec");
    return references;
}

json_t *with_secrets_restored(Pool *pool, const json_t *objects, const json_t *resource)
{
    const json_t *references = references_to(pool, resource), *text;
    const char *mark;
    EACH_FIELD (mark, text, references)
        objects = replace_text(pool, objects, mark, json_string_value(text));
    return (json_t *)objects;
}

/* ---- Marking ---- */

typedef struct {
    Masker masker;
    const json_t *references;
} Marking;

/* What is left around the references must be harmless, or else the whole text is marked. */
static json_t *marked_text(const Marking *marking, const json_t *recorded)
{
    Pool *pool = marking->masker.pool;
    const json_t *known = marking->masker.known, *text;
    bool is_wholly_secret = field_of(known, json_string_value(without_marks(pool, recorded)));
    json_t *partly = (json_t *)recorded;
    const char *mark;
    EACH_FIELD (mark, text, marking->references) {
        if (same_json(text, recorded))
            return new_text(pool, mark);
        if (!is_wholly_secret && json_string_length(text) >= SHORTEST_REPLACED &&
            field_of(known, json_string_value(text)) && !strstr(mark, json_string_value(text)))
            partly = replace_text(pool, partly, json_string_value(text), mark);
    }
    const json_t *rest = without_marks(pool, partly);
    return partly != recorded && mask_value(&marking->masker, rest) == rest
               ? partly
               : new_text(pool, SECRET);
}

/* `plain` and `masked` have the structure of `recorded`, and differ where it holds a secret. */
static json_t *marked(const Marking *marking, const json_t *recorded, const json_t *plain,
                      const json_t *masked)
{
    if (masked == plain)
        return (json_t *)recorded;
    if (json_is_string(recorded))
        return marked_text(marking, recorded);
    Pool *pool = marking->masker.pool;
    json_t *copy = json_is_array(recorded) ? new_array(pool) : new_object(pool);
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, recorded)
        put(pool, copy, key,
            marked(marking, part, json_object_get(plain, key), json_object_get(masked, key)));
    EACH_ITEM (part, recorded)
        append(pool, copy,
               marked(marking, part, json_array_get(plain, part_index),
                      json_array_get(masked, part_index)));
    return copy;
}

/* A weak password may be part of a name, and an object cannot do without its own. */
static void restore_identity(Pool *pool, json_t *object, Identity identity)
{
    put_text(pool, object, "apiVersion", identity.api_version);
    put_text(pool, object, "kind", identity.kind);
    put_text(pool, dig(object, "metadata"), "name", identity.name);
    put_text(pool, dig(object, "metadata"), "namespace", identity.namespace);
}

json_t *with_secrets_marked(Pool *pool, const json_t *objects, const json_t *resource,
                            const json_t *derived, const json_t *given)
{
    CompareContext context = {pool, checked_options(pool, NULL), .secrets = new_object(pool)};
    const json_t *plain = without_marks(pool, objects), *object;
    learn_secrets_of_spec(&context, dig(resource, "spec"));
    learn_secrets_of_spec(&context, given);
    EACH_ITEM (object, derived)
        if (same_text(dig_text(object, "kind"), "Secret"))
            learn_from_secret(&context, object);
    EACH_ITEM (object, plain)
        learn_from_object(&context, object);
    Marking marking = {masker_new(pool, context.secrets), references_to(pool, resource)};
    json_t *result = marked(&marking, objects, plain, mask_value(&marking.masker, plain));
    EACH_ITEM (object, objects)
        restore_identity(pool, json_array_get(result, object_index), identity_of(object));
    return result;
}

/* ---- Fingerprints that tell nothing of a secret ---- */

typedef struct {
    Pool *pool;
    const char *marks; /* The recorded objects as text. */
    json_t *secrets;   /* Its keys are the texts that were left out whole. */
} Omission;

/* An operator may take a text apart, so the host of a URL and the other lines must still count. */
static json_t *without_secret_lines(Pool *pool, const json_t *text)
{
    Text rest = {.pool = pool};
    const json_t *lines = lines_of(pool, text), *each;
    EACH_ITEM (each, lines) {
        const char *line = json_string_value(each);
        const char *start = strstr(line, "://"), *end = strrchr(line, '@');
        if (start && end && start < end)
            line = format_text(pool, "%.*s://%s", (int)(start - line), line, end + 1);
        text_add_listed(&rest, "\n", text_holds_secret(pool, line) ? MASK : line);
    }
    return new_text(pool, text_string(&rest));
}

static json_t *omit(const Omission *omission, const json_t *text)
{
    put(omission->pool, omission->secrets, json_string_value(text), json_true());
    return new_text(omission->pool, MASK);
}

static const json_t *without_secrets(const Omission *omission, const json_t *part,
                                     const char *own_key, const char *path)
{
    Pool *pool = omission->pool;
    if (json_is_string(part) && text_holds_secret(pool, json_string_value(part)))
        return without_secret_lines(pool, part);
    if (json_string_length(part) &&
        strstr(omission->marks, format_text(pool, SECRET_FROM("%s"), path)))
        return omit(omission, part);
    if (!json_is_object(part) && !json_is_array(part))
        return part;
    json_t *copy = json_is_array(part) ? new_array(pool) : new_object(pool);
    const char *key;
    const json_t *child;
    EACH_FIELD (key, child, part)
        put(pool, copy, key,
            is_secret_by_name(pool, own_key, part, key)
                ? omit(omission, child)
                : without_secrets(omission, child, key,
                                  *path ? path_to_field(pool, path, key) : key));
    EACH_ITEM (child, part)
        append(
            pool, copy,
            without_secrets(omission, child, "", format_text(pool, "%s[%zu]", path, child_index)));
    return copy;
}

const json_t *content_without_secrets(Pool *pool, const json_t *object, const json_t *recorded)
{
    Omission omission = {pool, encode_json(pool, recorded), new_object(pool)};
    const json_t *rest =
        without_secrets(&omission, without_status_or_metadata(pool, object), "", "");
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, omission.secrets)
        if (strlen(key) >= SHORTEST_REPLACED)
            rest = replace_text(pool, rest, key, MASK);
    Masker masker = masker_new(pool, new_object(pool));
    return mask_value(&masker, rest);
}

const char *fingerprint_without_secrets(Pool *pool, const json_t *object, const json_t *recorded)
{
    return fingerprint_of(pool, content_without_secrets(pool, object, recorded));
}

/* The digest of an image, as in image@sha256:..., is made from no secret. */
static json_t *with_digests_marked_in(Pool *pool, const char *text, const char *asked)
{
    static const char digits[] = "0123456789abcdefABCDEF";
    Text marked = {.pool = pool};
    for (const char *at = text; *at;) {
        size_t length = strspn(at, digits);
        length += starts_with(at, "@sha256:") ? 8 + strspn(at + 8, digits) : !length;
        if (length >= SHORTEST_DIGEST && *at != '@' && !strstr(asked, copy_bytes(pool, at, length)))
            text_add(&marked, SECRET);
        else
            text_add_bytes(&marked, at, length);
        at += length;
    }
    return new_text(pool, text_string(&marked));
}

json_t *with_digests_marked(Pool *pool, const json_t *part, const char *asked)
{
    if (json_is_string(part))
        return with_digests_marked_in(pool, json_string_value(part), asked);
    if (!json_is_object(part) && !json_is_array(part))
        return (json_t *)part;
    json_t *copy = json_is_array(part) ? new_array(pool) : new_object(pool);
    const char *key;
    const json_t *child;
    EACH_FIELD (key, child, part)
        put(pool, copy, key,
            same_text(key, "name") ? child : with_digests_marked(pool, child, asked));
    EACH_ITEM (child, part)
        append(pool, copy, with_digests_marked(pool, child, asked));
    return copy;
}
