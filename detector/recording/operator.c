/* Writes down which operator made a recording, and tells whether that one still runs. */
#include "recording/recording.h"
#include "secrets/by_name.h"

static json_t *images_of(Pool *pool, const json_t *deployment)
{
    json_t *images = new_array(pool);
    const json_t *container;
    EACH_ITEM (container, dig(deployment, "spec.template.spec.containers"))
        append(pool, images, deep_copy(pool, dig(container, "image")));
    return images;
}

/* A hash could confirm a guess at a secret, so such variables stay out of it. */
static const char *fingerprint_of_variables(Pool *pool, const json_t *deployment)
{
    json_t *variables = new_object(pool);
    const json_t *container, *variable;
    EACH_ITEM (container, dig(deployment, "spec.template.spec.containers"))
        EACH_ITEM (variable, dig(container, "env")) {
            const char *name = text_at(variable, "name"), *value = dig_text(variable, "value");
            if (value && *value && !is_secret_variable(span_of(name), span_of(value)) &&
                !strchr(value, '@'))
                put_text(pool, variables, name, value);
        }
    return fingerprint_of(pool, pack(pool, "{sO}", "data", variables));
}

json_t *recorded_operator(Pool *pool, const json_t *trials)
{
    json_t *recorded = new_object(pool);
    /* Its folder differs from machine to machine, and its arguments may hold secrets. */
    const char *program = dig_text(trials, "program");
    const char *slash = program ? strrchr(program, '/') : NULL;
    if (program)
        put(pool, recorded, "program", new_text(pool, slash ? slash + 1 : program));
    const json_t *deployment = dig(trials, "deployment");
    if (identity_of(deployment).name) {
        put(pool, recorded, "deployment", identity_json(pool, identity_of(deployment)));
        put(pool, recorded, "images", images_of(pool, deployment));
        put_text(pool, recorded, "variables", fingerprint_of_variables(pool, deployment));
    }
    return recorded;
}

const json_t *take_operator(Pool *pool, RecordingCheck *check)
{
    const json_t *named = dig(check->recording, "operator.deployment"), *found = NULL, *object;
    if (!dig_text(named, "name"))
        return NULL;
    Identity wanted = {"apps/v1", "Deployment", dig_text(named, "namespace"),
                       dig_text(named, "name")};
    json_t *others = new_array(pool);
    EACH_ITEM (object, check->live)
        if (identity_matches(wanted, object) && !is_owned_by(object, check->resource))
            found = object;
        else
            append(pool, others, object);
    check->live = others;
    return found;
}

const char *why_other_operator(Pool *pool, const json_t *recording, const json_t *deployment)
{
    const json_t *recorded = dig(recording, "operator.images"),
                 *running = images_of(pool, deployment);
    const char *variables = dig_text(recording, "operator.variables");
    if (deployment && variables &&
        !same_text(variables, fingerprint_of_variables(pool, deployment)))
        return "the variables in the operator's Deployment have changed since it was recorded";
    if (!deployment || !recorded || json_equal(recorded, running))
        return NULL;
    return format_text(pool, "it was recorded beside the operator's images %s, which are now %s",
                       encode_json(pool, recorded), encode_json(pool, running));
}
