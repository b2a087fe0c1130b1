/* What a resource should derive. */
#include "check/check.h"
#include "compare/desired.h"
#include "compare/secrets.h"

static void add_notes(Draft *draft, Identity identity, const json_t *notes)
{
    Pool *pool = draft->judge.pool;
    json_t *note;
    EACH_ITEM (note, notes) {
        put_text(pool, note, "kind", identity.kind);
        put_text(pool, note, "name", identity.name);
        append(pool, draft->notes, note);
    }
}

static json_t *with_namespace(Pool *pool, json_t *object, const char *namespace)
{
    put_text(pool, field_of(object, "metadata"), "namespace", namespace);
    return object;
}

static void render_object(Draft *draft, Derivation *derivation, const DerivedObject *object,
                          bool masked)
{
    Pool *pool = draft->judge.pool;
    Comparison *comparison = comparison_new(&draft->judge, object->identity, NULL);
    Value desired = is_true(object->wanted) ? derive_body(derivation, object) : object->wanted;
    Place root = comparison_root(comparison, &desired);
    desired = desired_conform(comparison, &root);
    json_t *json = desired_json_noted(comparison, &root).json;
    add_notes(draft, object->identity, comparison->notes);
    if (!json)
        return;
    secrets_collect(comparison, &root, with_namespace(pool, json, object->identity.namespace));
    append(pool, draft->objects, masked ? secrets_mask(pool, draft->judge.secrets, json) : json);
}

static json_t *render_job(Pool *pool, const void *context)
{
    const Subject *subject = context;
    if (!subject->spec)
        pool_fail(pool, "there is no spec");
    Draft *draft = draft_new(pool, subject->resource, checked_options(pool, subject->options));
    Derivation *derivation = derivation_start(pool, subject->spec, subject->resource,
                                              subject->objects, draft->judge.options);
    derivation_detect_release(derivation);
    secrets_collect_resource(&draft->judge, derivation->root);
    Halt halt = find_halt(derivation, draft->notes);
    DerivedObjects objects = halt.verdict ? (DerivedObjects){0} : derive_objects(derivation);
    for (size_t i = 0; i < objects.count; i++)
        if (objects.items[i].wanted.kind != VALUE_BOOL || objects.items[i].wanted.boolean)
            render_object(draft, derivation, &objects.items[i], subject->masked);
    json_t *result = pack(pool, "{sOsO}", "objects", draft->objects, "notes", draft->notes);
    put_text(pool, result, "verdict", halt.verdict);
    put_text(pool, result, "reason", halt.reason);
    return result;
}

specdrift_status specdrift_render(json_t **out, const specdrift_spec *spec, const json_t *resource,
                                  const json_t *objects, bool masked,
                                  const specdrift_options *options, specdrift_error *error)
{
    return pool_run_json(out, render_job, &(Subject){spec, resource, objects, options, masked},
                         error);
}
