/* Reads waivers and image rewrites, and finds those that apply to a field or an image. */
#include "compare/rules.h"

#include "base/document.h"
#include "kinds/image.h"

#define RULES_ANNOTATION "specdrift/ignore"

static const char *optional_text(Part map, const char *key)
{
    return part_field(map, key).json ? part_required_text(map, key) : NULL;
}

/* A key that is left out matches anything, so a blank one would waive more than was meant. */
static void refuse_blank_keys(Part waiver)
{
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, waiver.json)
        if (json_is_null(value))
            part_fail(part_field(waiver, key), "it is blank; give it a value, or remove the key");
}

static void read_waiver(Rules *rules, Part entry)
{
    part_allow_keys(entry, (const char *[]){"path", "manager", "kind", "name", "namespace",
                                            "resource", "reason", NULL});
    refuse_blank_keys(entry);
    Part path = part_field(entry, "path");
    Waiver waiver = {
        .path = path.json ? part_path(path) : (Path){0},
        .manager = optional_text(entry, "manager"),
        .kind = optional_text(entry, "kind"),
        .name = optional_text(entry, "name"),
        .reason = part_required_text(entry, "reason"),
    };
    if (!path.json && !waiver.manager && !waiver.kind)
        part_fail(entry, "a waiver needs a path, a manager or a kind");
    /* A trailing wildcard changes nothing: waiving env[*] is waiving env. */
    while (waiver.path.count > 1 && !waiver.path.steps[waiver.path.count - 1])
        waiver.path.count--;
    waiver.namespace = optional_text(entry, "namespace");
    waiver.resource = optional_text(entry, "resource");
    waivers_add(entry.pool, &rules->waivers, waiver);
}

static void read_document(Rules *rules, Part document)
{
    part_allow_keys(document, (const char *[]){"specdrift", "waivers", "rewrites", NULL});
    Part waivers = part_as_list(part_field(document, "waivers"));
    for (size_t i = 0; i < json_array_size(waivers.json); i++)
        read_waiver(rules, part_item(waivers, i));
    Part rewrites = part_as_list(part_field(document, "rewrites"));
    for (size_t i = 0; i < json_array_size(rewrites.json); i++) {
        Part entry = part_item(rewrites, i);
        part_allow_keys(entry, (const char *[]){"from", "to", NULL});
        Rewrite rewrite = {part_required_text(entry, "from"), part_required_text(entry, "to")};
        *PUSH(document.pool, rules->rewrites, rules->rewrite_count) = rewrite;
    }
}

static void read_annotation(Rules *rules, Part annotation)
{
    const char *text = part_text(annotation);
    json_error_t problem;
    annotation.json = parse_json(annotation.pool, text, strlen(text), &problem);
    if (!annotation.json)
        part_fail(annotation, "it is not JSON, at character %d", problem.position);
    if (dig(annotation.json, "specdrift"))
        part_check_format(annotation);
    read_document(rules, annotation);
}

Rules rules_read(Pool *pool, const json_t *document, const json_t *resource)
{
    Rules rules = {.resource = identity_of(resource)};
    if (document) {
        part_check_format(part_root(pool, document, "the rules"));
        read_document(&rules, part_root(pool, document, "the rules"));
    }
    const json_t *annotation = field_of(dig(resource, "metadata.annotations"), RULES_ANNOTATION);
    if (annotation)
        read_annotation(&rules,
                        (Part){pool, annotation,
                               pointer_to_key(pool, "/metadata/annotations", RULES_ANNOTATION),
                               "the annotation " RULES_ANNOTATION});
    return rules;
}

static void validate_job(Pool *pool, void *document)
{
    rules_read(pool, document ? document : json_null(), NULL);
}

specdrift_status specdrift_rules_validate(const json_t *rules, specdrift_error *error)
{
    return pool_run(validate_job, (void *)rules, error);
}

const Waiver *rules_waiver(const Rules *rules, Identity object, const Place *place,
                           const json_t *managers)
{
    return waivers_find(&rules->waivers, &(WaiverTarget){rules->resource, object, place}, managers);
}

bool rules_waive_below(const Rules *rules, Identity object, const Place *place)
{
    return waivers_reach_below(&rules->waivers, &(WaiverTarget){rules->resource, object, place});
}

const char *rules_rewrite(Pool *pool, const Rules *rules, const char *image)
{
    for (size_t i = 0; i < rules->rewrite_count; i++) {
        Rewrite rewrite = rules->rewrites[i];
        const char *name = starts_with(image, rewrite.from) ? image : image_in_full(pool, image);
        bool is_mirrored = starts_with(rewrite.to, rewrite.from) && starts_with(name, rewrite.to);
        if (starts_with(name, rewrite.from) && !is_mirrored)
            return format_text(pool, "%s%s", rewrite.to, name + strlen(rewrite.from));
    }
    return image;
}
