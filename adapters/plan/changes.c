/* Finds what an edit changes in a resource, and adds the keys that only a plan's entries have. */
#include "plan/internal.h"

#include "base/path.h"
#include "kinds/shape.h"
#include "recording/texts.h"

/* ---- The edited fields ---- */

typedef struct {
    const json_t *before;
    const json_t *after;
} Sides;

static bool is_map_or_absent(const json_t *value)
{
    return !value || json_is_object(value);
}

static void add_changed(Pool *pool, json_t *paths, const char *path, Sides sides)
{
    const json_t *before = sides.before, *after = sides.after, *part;
    size_t count = json_array_size(paths);
    const char *key;
    if (same_json(before, after))
        return;
    if (is_map_or_absent(before) && is_map_or_absent(after)) {
        EACH_FIELD (key, part, after)
            add_changed(pool, paths, path_to_field(pool, path, key),
                        (Sides){field_of(before, key), field_of(after, key)});
        EACH_FIELD (key, part, before)
            if (!json_object_get(after, key))
                add_changed(pool, paths, path_to_field(pool, path, key),
                            (Sides){field_of(before, key), NULL});
        if (before && after)
            return;
    }
    EACH_ITEM (part, json_array_size(before) == json_array_size(after) ? after : NULL)
        add_changed(pool, paths, format_text(pool, "%s[%zu]", path, part_index),
                    (Sides){json_array_get(before, part_index), part});
    if (json_array_size(paths) == count)
        append(pool, paths, new_text(pool, path));
}

static json_t *editable(Pool *pool, const json_t *object)
{
    json_t *part = pack(pool, "{s{s{}s{}}}", "metadata", "labels", "annotations");
    const char *key;
    const json_t *value;
    EACH_FIELD (key, value, object)
        put(pool, part, key, is_content_key(key) ? value : NULL);
    EACH_FIELD (key, value, dig(object, "metadata.labels"))
        put(pool, dig(part, "metadata.labels"), key, value);
    EACH_FIELD (key, value, dig(object, "metadata.annotations"))
        put(pool, dig(part, "metadata.annotations"), key, equal(key, LAST_APPLIED) ? NULL : value);
    return part;
}

static json_t *changes_job(Pool *pool, const void *context)
{
    const Sides *sides = context;
    json_t *paths = new_array(pool);
    add_changed(pool, paths, "",
                (Sides){editable(pool, sides->before), editable(pool, sides->after)});
    return paths;
}

json_t *changed_fields(const json_t *before, const json_t *after)
{
    json_t *paths = NULL;
    pool_run_json(&paths, changes_job, &(Sides){before, after}, NULL);
    return must(paths);
}

bool is_edited(const ResourceEdit *edit)
{
    return !edit->live || json_array_size(edit->fields) || json_array_size(edit->inputs);
}

/* ---- Keys of the entry ---- */

void describe_edit(json_t *entry, const ResourceEdit *edit)
{
    json_t *edited = edit->live && !edit->is_removed ? json_copy(edit->fields)
                                                     : json_pack("[s]", "the resource");
    const json_t *input;
    EACH_ITEM (input, edit->inputs)
        json_array_append(edited, json_at(input, "label"));
    json_object_set_new(entry, "edited", edited);
    if (json_array_size(edit->effects) && !json_at(entry, "effects"))
        json_object_set_new(entry, "effects", json_array());
    json_array_extend(json_at(entry, "effects"), edit->effects);
}

static bool has_same_finding(const json_t *object, const json_t *finding)
{
    const json_t *other;
    EACH_ITEM (other, json_at(object, "findings"))
        if (equal(text_at(other, "path"), text_at(finding, "path")) &&
            equal(text_at(other, "type"), text_at(finding, "type")) &&
            same_json(json_at(other, "expected"), json_at(finding, "expected")))
            return true;
    return false;
}

void mark_existing(json_t *entry, const json_t *report, const json_t *report_before)
{
    const json_t *object, *finding;
    EACH_ITEM (object, json_at(report, "objects")) {
        const json_t *earlier = entry_for_object(report_before, name_in(object));
        json_t *shown = json_array_get(json_at(entry, "objects"), object_index);
        /* With --show-secrets the entry shares its findings with the library's report. */
        json_t *findings = json_deep_copy(json_at(shown, "findings"));
        EACH_ITEM (finding, json_at(object, "findings"))
            if (!json_is_true(json_at(finding, "operatorApplies")) &&
                has_same_finding(earlier, finding))
                json_object_set(json_array_get(findings, finding_index), "existing", json_true());
        json_object_set_new(shown, "findings", findings);
    }
}

static void allow_restart(json_t *object)
{
    /* Only an object that exists has a health. */
    if (is_workload_kind(text_at(object, "kind")) && json_at(object, "health") &&
        !equal(text_at(object, "action"), "delete"))
        json_object_set(object, "mayRestartPods", json_true());
}

void add_doubt(json_t *entry, json_t *object, const json_t *doubt)
{
    json_t *holder = object ? object : entry, *each;
    if (!json_at(holder, "mayChange"))
        json_object_set_new(holder, "mayChange", json_array());
    if (!has_item(json_at(holder, "mayChange"), doubt))
        json_array_append_new(json_at(holder, "mayChange"), json_deep_copy(doubt));
    const char *path = text_at(doubt, "path");
    if (object && (path_is_within(path, "spec.template") || !*path || equal(path, "spec")))
        allow_restart(object);
    EACH_ITEM (each, object ? NULL : json_at(entry, "objects"))
        allow_restart(each);
}

void doubt_input(json_t *entry, const json_t *input)
{
    json_t *doubt =
        json_pack("{sss[O]ss}", "path", "", "because", json_at(input, "label"), "message",
                  json_at(input, "isUnread")
                      ? "the live one could not be read; --base shows whether the edit changes it"
                      : "what the operator makes of its content is not known");
    add_doubt(entry, NULL, doubt);
    json_decref(doubt);
}

void show_created(json_t *entry, const json_t *desired)
{
    json_t *object;
    EACH_ITEM (object, json_at(entry, "objects"))
        if (equal(text_at(object, "action"), "create"))
            json_object_set(
                object, "desired",
                object_among(desired, text_at(object, "kind"), text_at(object, "name")));
}
