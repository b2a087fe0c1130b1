/* Reads waivers and image rewrites, and finds those that apply to a field or an image. */
#include "compare/rules.h"

#include "base/document.h"
#include "base/times.h"
#include "kinds/image.h"

#define RULES_ANNOTATION "specdrift/ignore"

struct specdrift_rules {
    Pool pool;
    Rules rules;
};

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

/* A waiver still applies on the day that it names. */
static void read_expiry(Waiver *waiver, Part expires)
{
    waiver->expires = expires.json;
    if (expires.json &&
        !(json_is_string(expires.json) && parse_date(part_text(expires), &waiver->end)))
        part_fail(expires, "expected a date such as 2030-12-31");
    waiver->end += SECONDS_PER_DAY;
}

static void read_waiver(Rules *rules, Part entry)
{
    part_allow_keys(entry, (const char *[]){"path", "manager", "kind", "name", "namespace",
                                            "resource", "reason", "expires", NULL});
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
    read_expiry(&waiver, part_field(entry, "expires"));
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
        part_format(annotation, 1);
    read_document(rules, annotation);
}

static void read_file(Pool *pool, Rules *rules, const json_t *document)
{
    Part root = part_root(pool, document, "the rules");
    part_format(root, 1);
    read_document(rules, root);
}

static void read_places(Rules *rules, Part list, WaiverKind origin)
{
    for (size_t i = 0; i < json_array_size(list.json); i++) {
        Part entry = part_item(list, i);
        part_allow_keys(entry, (const char *[]){"kind", "name", "path", "reason", NULL});
        const char *reason = optional_text(entry, "reason");
        waivers_add(list.pool, &rules->waivers,
                    (Waiver){.path = part_path(part_required(entry, "path")),
                             .kind = part_required_text(entry, "kind"),
                             .name = optional_text(entry, "name"),
                             .reason = reason ? reason
                                              : "admission or a default of the server decides "
                                                "this, so no patch can change it",
                             .origin = origin});
    }
}

Rules rules_read(Pool *pool, const specdrift_options *options, const json_t *resource)
{
    Rules rules = {options->loaded_rules ? &options->loaded_rules->rules : NULL,
                   identity_of(resource)};
    if (options->rules)
        read_file(pool, &rules, options->rules);
    const json_t *annotation = field_of(dig(resource, "metadata.annotations"), RULES_ANNOTATION);
    if (annotation)
        read_annotation(&rules,
                        (Part){pool, annotation,
                               pointer_to_key(pool, "/metadata/annotations", RULES_ANNOTATION),
                               "the annotation " RULES_ANNOTATION});
    read_places(&rules, part_root(pool, options->admitted, "admitted"), WAIVER_ADMITTED);
    read_places(&rules, part_root(pool, options->create_only, "createOnly"), WAIVER_CREATE_ONLY);
    return rules;
}

static void validate_job(Pool *pool, void *document)
{
    read_file(pool, &(Rules){0}, document);
}

specdrift_status specdrift_rules_validate(const json_t *rules, specdrift_error *error)
{
    return pool_run(validate_job, (void *)rules, error);
}

typedef struct {
    Rules *rules;
    const json_t *document;
} Loading;

static void load_job(Pool *pool, void *context)
{
    const Loading *loading = context;
    read_file(pool, loading->rules, deep_copy(pool, loading->document));
}

specdrift_status specdrift_rules_load(specdrift_rules **out, const json_t *document,
                                      specdrift_error *error)
{
    specdrift_rules *loaded = *out = heap_alloc(sizeof *loaded);
    if (!loaded)
        return no_memory(error);
    *loaded = (specdrift_rules){0};
    specdrift_status status =
        pool_try(&loaded->pool, load_job, &(Loading){&loaded->rules, document}, error);
    if (status != SPECDRIFT_OK) {
        specdrift_rules_free(loaded);
        *out = NULL;
    }
    return status;
}

void specdrift_rules_free(specdrift_rules *rules)
{
    if (rules)
        pool_release(&rules->pool);
    heap_free(rules);
}

const Waiver *rules_waiver(const Rules *rules, Identity object, const Place *place,
                           const json_t *managers)
{
    WaiverTarget target = {rules->resource, object, place};
    const Waiver *loaded =
        rules->loaded ? waivers_find(&rules->loaded->waivers, &target, managers) : NULL;
    const Waiver *waiver = loaded ? loaded : waivers_find(&rules->waivers, &target, managers);
    return waiver && (place->live || waiver->origin != WAIVER_CREATE_ONLY) ? waiver : NULL;
}

size_t rules_position_of(const Rules *rules, const Waiver *waiver)
{
    const Waivers *loaded = rules->loaded ? &rules->loaded->waivers : &(Waivers){0};
    bool is_loaded = waiver->position < loaded->count && &loaded->items[waiver->position] == waiver;
    return waiver->position + (is_loaded ? 0 : loaded->count);
}

bool rules_waive_below(const Rules *rules, Identity object, const Place *place)
{
    WaiverTarget target = {rules->resource, object, place};
    return waivers_reach_below(&rules->waivers, &target) ||
           (rules->loaded && waivers_reach_below(&rules->loaded->waivers, &target));
}

/* NULL if no rewrite applies. */
static const char *rewritten(Pool *pool, const Rules *rules, const char *image)
{
    for (size_t i = 0; rules && i < rules->rewrite_count; i++) {
        Rewrite rewrite = rules->rewrites[i];
        const char *name = starts_with(image, rewrite.from) ? image : image_in_full(pool, image);
        bool is_mirrored = starts_with(rewrite.to, rewrite.from) && starts_with(name, rewrite.to);
        if (starts_with(name, rewrite.from) && !is_mirrored)
            return format_text(pool, "%s%s", rewrite.to, name + strlen(rewrite.from));
    }
    return NULL;
}

const char *rules_rewrite(Pool *pool, const Rules *rules, const char *image)
{
    const char *name = rewritten(pool, rules->loaded, image);
    name = name ? name : rewritten(pool, rules, image);
    return name ? name : image;
}
