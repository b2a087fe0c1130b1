/* Works out which of a spec's releases made the live objects. */
#include "derive/derivation.h"

#include <stdlib.h>

void derivation_assume_release(Derivation *derivation, size_t index)
{
    Clauses releases = derivation->spec->releases;
    derivation->release_index = index;
    derivation->release = index < releases.count ? releases.items[index].text : NULL;
    eval_reset(&derivation->eval, derivation->spec->definition_count);
}

/* The prefix 3.1 covers v3.1, 3.1.4 and 3.1-rc1, but not 3.15. */
static bool version_starts_with(const char *version, const char *prefix)
{
    version += *version == 'v';
    prefix += *prefix == 'v';
    return starts_with(version, prefix) && !is_digit(version[strlen(prefix)]);
}

static bool covers_version(const Clause *release, const char *version)
{
    const json_t *prefix;
    EACH_ITEM (prefix, release->versions)
        if (version_starts_with(version, json_string_value(prefix)))
            return true;
    return !release->versions && version_starts_with(version, release->text);
}

/* Compares the numbers of two versions in turn. Text that is no version is newer than nothing. */
static bool is_newer(const char *version, const char *than)
{
    version += *version == 'v';
    than += *than == 'v';
    while (is_digit(*version) && is_digit(*than)) {
        char *rest;
        char *other_rest;
        long long number = strtoll(version, &rest, 10);
        long long other = strtoll(than, &other_rest, 10);
        if (number != other)
            return number > other;
        version = rest + (*rest == '.');
        than = other_rest + (*other_rest == '.');
    }
    return false;
}

static bool is_newer_than_all(Clauses releases, const char *version)
{
    if (!version || !releases.count)
        return false;
    const char *newest = json_string_value(json_array_get(releases.items[0].versions, 0));
    return is_newer(version, newest ? newest : releases.items[0].text);
}

/* Assumes each release in turn until its condition holds. A NULL version rules none out. */
static bool find_release(Derivation *derivation, const char *version)
{
    Clauses releases = derivation->spec->releases;
    for (size_t i = 0; i < releases.count; i++) {
        if (version && !covers_version(&releases.items[i], version))
            continue;
        derivation_assume_release(derivation, i);
        if (is_true(derivation_test(derivation, releases.items[i].condition)))
            return true;
    }
    return false;
}

/* Returns NULL if the objects that were given show no version. */
static const char *shown_version(Derivation *derivation)
{
    Pool *pool = derivation->pool;
    derivation_assume_release(derivation, 0);
    Value version =
        value_as_text(pool, eval_expr(&derivation->eval, derivation->spec->version, NULL));
    if (version.kind == VALUE_LIST || version.kind == VALUE_MAP)
        version = value_wrong_type(pool, version, "a version");
    if (version.kind == VALUE_ERROR)
        value_raise(pool, version);
    return version.kind == VALUE_TEXT && version.count && !is_unset(version) ? version.text : NULL;
}

void derivation_detect_release(Derivation *derivation)
{
    derivation->version = derivation->spec->version ? shown_version(derivation) : NULL;
    if (derivation->version && find_release(derivation, derivation->version))
        return;
    bool is_found = find_release(derivation, NULL);
    derivation->is_unknown_release =
        derivation->version || (!is_found && derivation->spec->releases.count);
    /* A version beyond all that the spec knows is taken to do what the newest does. */
    Clauses releases = derivation->spec->releases;
    bool is_told_by_shape = is_found && releases.items[derivation->release_index].condition;
    derivation->is_release_guessed = derivation->is_unknown_release
                                         ? !is_newer_than_all(releases, derivation->version)
                                         : derivation->spec->version && !is_told_by_shape;
    derivation_assume_release(derivation, is_found ? derivation->release_index : 0);
}
