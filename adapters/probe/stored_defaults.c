/* Works out what an operator has written into the spec of its own resource. */
#include "probe/internal.h"

static void remove_parts(json_t *spec, const json_t *parts)
{
    const char *key;
    const json_t *part;
    EACH_FIELD (key, part, parts)
        if (json_is_object(part))
            remove_parts(json_object_get(spec, key), part);
        else
            json_object_del(spec, key);
}

json_t *stored_spec(const Probe *probe, const json_t *installation)
{
    const json_t *stored = dig(installation, "resource.spec");
    if (!stored)
        return NULL;
    json_t *spec = without_namespace(stored, text_at(installation, "resource.metadata.namespace"));
    json_t *given = json_deep_copy(dig(installation, "spec"));
    remove_parts(spec, probe->random_defaults);
    if (probe->random_defaults)
        json_object_update_missing(spec, given);
    json_decref(given);
    return spec;
}

json_t *stored_only_in(const Probe *probe, const json_t *edited, const json_t *fresh)
{
    json_t *stored = stored_spec(probe, edited), *usual = stored_spec(probe, fresh);
    json_t *extra = parts_not_in(stored, usual), *telling = without_empty_parts(extra);
    json_decref(extra);
    json_decref(usual);
    json_decref(stored);
    return telling;
}

bool are_defaults_of_sample(const Probe *probe, const json_t *stored)
{
    json_t *defaults = stored_spec(probe, probe->baseline),
           *others = parts_not_in(stored, defaults);
    bool are_all = !others;
    json_decref(others);
    json_decref(defaults);
    return are_all;
}
