/* Checks the caller's options, and brings those of an older version up to date. */
#include "check/report.h"

const specdrift_options *checked_options(Pool *pool, const specdrift_options *given)
{
    static const specdrift_options defaults = SPECDRIFT_OPTIONS_INIT;
    if (!given)
        return &defaults;
    if (given->version < 1 || given->version > defaults.version)
        pool_fail(pool, "the options have version %u: start from SPECDRIFT_OPTIONS_INIT",
                  given->version);
    /* A program that was built against version 1 has a shorter struct. */
    specdrift_options *options = NEW(pool, specdrift_options);
    memcpy(options, given, given->version == 1 ? offsetof(specdrift_options, crds) : sizeof *given);
    options->version = defaults.version;
    if (options->params && !json_is_object(options->params))
        pool_fail(pool, "params: expected a map, found %s", json_kind_name(options->params));
    if (options->crds && !json_is_array(options->crds))
        pool_fail(pool, "crds: expected a list, found %s", json_kind_name(options->crds));
    return options;
}
