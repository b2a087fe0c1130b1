/* Implements specdrift_render(), which gives the objects that a resource should derive. */
#include "check/check.h"
#include "compare/desired.h"
#include "compare/secrets.h"
#include "secrets/mask.h"

/* `identity` is that of the object which the notes are about, or empty. */
static void add_notes(Pool *pool, json_t *rendering, Identity identity, Notes notes)
{
    EACH_IN (note, notes) {
        json_t *json = note_json(pool, note);
        put_text(pool, json, "kind", identity.kind);
        put_text(pool, json, "name", identity.name);
        append(pool, dig(rendering, "notes"), json);
    }
}

static json_t *with_namespace(Pool *pool, json_t *object, const char *namespace)
{
    put_text(pool, field_of(object, "metadata"), "namespace", namespace);
    return object;
}

static void render_object(json_t *rendering, ReportBuilder *builder, Derivation *derivation,
                          const DerivedObject *object)
{
    Pool *pool = builder->context.pool;
    Comparison *comparison = comparison_new(&builder->context, object->identity, NULL);
    Value desired = is_true(object->wanted) ? derive_body(derivation, object) : object->wanted;
    Place root = comparison_root(comparison, &desired);
    desired = desired_conform(comparison, &root);
    json_t *json = desired_json_noted(comparison, &root).json;
    add_notes(pool, rendering, object->identity, comparison->notes);
    if (!json)
        return;
    secrets_collect(comparison, &root, with_namespace(pool, json, object->identity.namespace));
    append(pool, dig(rendering, "objects"), json);
}

static void mask_rendering(const ReportBuilder *builder, json_t *rendering)
{
    Pool *pool = builder->context.pool;
    Masker masker = masker_new(pool, builder->context.secrets);
    put(pool, rendering, "objects", mask_value(&masker, dig(rendering, "objects")));
    json_t *note;
    EACH_ITEM (note, dig(rendering, "notes"))
        put(pool, note, "message", mask_message(&masker, field_of(note, "message")));
}

static json_t *render_job(Pool *pool, const void *context)
{
    const CheckInput *input = context;
    if (!input->spec)
        pool_fail(pool, "there is no spec");
    ReportBuilder *builder =
        report_builder_new(pool, input->resource, checked_options(pool, input->options));
    Derivation *derivation = derivation_start(pool, input->spec, input->resource, input->objects,
                                              builder->context.options);
    derivation_detect_release(derivation);
    secrets_collect_resource(&builder->context, derivation->root);
    EarlyVerdict early = find_early_verdict(derivation, &builder->report.notes);
    json_t *result = pack(pool, "{s[]s[]}", "objects", "notes");
    add_notes(pool, result, (Identity){0}, builder->report.notes);
    DerivedObjects objects = early.verdict ? (DerivedObjects){0} : derive_objects(derivation);
    for (size_t i = 0; i < objects.count; i++)
        if (objects.items[i].wanted.kind != VALUE_BOOL || objects.items[i].wanted.boolean)
            render_object(result, builder, derivation, &objects.items[i]);
    put_text(pool, result, "verdict", early.verdict ? verdict_words[early.verdict] : NULL);
    put_text(pool, result, "reason", early.reason);
    if (input->masked)
        mask_rendering(builder, result);
    return result;
}

specdrift_status specdrift_render(json_t **out, const specdrift_spec *spec, const json_t *resource,
                                  const json_t *objects, bool masked,
                                  const specdrift_options *options, specdrift_error *error)
{
    return pool_run_json(out, render_job, &(CheckInput){spec, resource, objects, options, masked},
                         error);
}
