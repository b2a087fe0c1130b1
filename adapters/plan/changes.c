/* Finds what an edit changes in a resource, and adds to a report what only a plan has. */
#include "plan/internal.h"

#include "base/path.h"
#include "kinds/shape.h"
#include "recording/objects.h"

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
        put(pool, dig(part, "metadata.annotations"), key,
            same_text(key, LAST_APPLIED) ? NULL : value);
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

/* ---- Additions to the report ---- */

void describe_edit(Report *report, const ResourceEdit *edit)
{
    Pool *pool = &report->pool;
    report->edited = edit->live && !edit->is_removed ? deep_copy(pool, edit->fields)
                                                     : pack(pool, "[s]", "the resource");
    const json_t *input;
    EACH_ITEM (input, edit->inputs)
        append(pool, report->edited, dig(input, "label"));
    give_effects(report, &edit->effects);
}

static bool has_same_finding(const ReportObject *object, const ReportFinding *finding)
{
    EACH_IN (other, object->findings)
        if (same_text(other->path, finding->path) && other->type == finding->type &&
            same_json(other->expected, finding->expected))
            return true;
    return false;
}

void mark_existing(Report *report, const Report *before)
{
    EACH_IN (object, report->objects) {
        const ReportObject *earlier = report_object(before, object->identity);
        EACH_IN (finding, object->findings)
            finding->is_existing =
                earlier && !finding->is_made && has_same_finding(earlier, finding);
    }
}

static void allow_restart(ReportObject *object)
{
    /* Only an object that exists has a health. */
    object->may_restart_pods |= is_workload_kind(object->identity.kind) && object->health.level &&
                                object->action != ACTION_DELETE;
}

static bool has_change(PossibleChanges changes, PossibleChange wanted)
{
    EACH_IN (change, changes)
        if (same_text(change->path, wanted.path) && same_text(change->message, wanted.message) &&
            same_json(change->because, wanted.because))
            return true;
    return false;
}

void add_possible_change(Report *report, ReportObject *object, PossibleChange change)
{
    PossibleChanges *changes = object ? &object->may_change : &report->may_change;
    PossibleChange copy = {text_in(report, change.path), deep_copy(&report->pool, change.because),
                           text_in(report, change.message)};
    if (!has_change(*changes, change))
        *ADD_TO(&report->pool, *changes) = copy;
    if (!object)
        EACH_IN (each, report->objects)
            allow_restart(each);
    else if (path_is_within(change.path, "spec.template") || !*change.path ||
             same_text(change.path, "spec"))
        allow_restart(object);
}

void add_changed_input(Report *report, const json_t *input)
{
    add_possible_change(
        report, NULL,
        (PossibleChange){
            "", pack(&report->pool, "[O]", dig(input, "label")),
            dig(input, "isUnread")
                ? "the live one could not be read; --base shows whether the edit changes it"
                : "what the operator makes of its content is not known"});
}

void show_created(Report *report, const json_t *desired)
{
    EACH_IN (object, report->objects)
        if (object->action == ACTION_CREATE)
            object->desired = deep_copy(&report->pool, find_named(desired, object->identity));
}
