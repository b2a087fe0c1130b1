/* Checks the caller's options, and brings those of an older version up to date. */
#include "check/report_builder.h"

void require_list(Pool *pool, const json_t *list, const char *name)
{
    if (list && !json_is_array(list))
        pool_fail(pool, "%s: expected a list, found %s", name, json_kind_name(list));
}

const specdrift_options *checked_options(Pool *pool, const specdrift_options *given)
{
    static const specdrift_options defaults = SPECDRIFT_OPTIONS_INIT;
    if (!given)
        return &defaults;
    if (given->version < 1 || given->version > defaults.version)
        pool_fail(pool, "the options have version %u: start from SPECDRIFT_OPTIONS_INIT",
                  given->version);
    /* A program that was built against an earlier version has a shorter struct. */
    static const size_t sizes[] = {[1] = offsetof(specdrift_options, crds),
                                   [2] = offsetof(specdrift_options, audits),
                                   [3] = sizeof(specdrift_options)};
    specdrift_options *options = NEW(pool, specdrift_options);
    memcpy(options, given, sizes[given->version]);
    options->version = defaults.version;
    if (options->params && !json_is_object(options->params))
        pool_fail(pool, "params: expected a map, found %s", json_kind_name(options->params));
    require_list(pool, options->crds, "crds");
    require_list(pool, options->managers, "managers");
    require_list(pool, options->allow_data_loss_for, "allowDataLossFor");
    require_list(pool, options->admitted, "admitted");
    require_list(pool, options->create_only, "createOnly");
    require_list(pool, options->unavailable, "unavailable");
    return options;
}
