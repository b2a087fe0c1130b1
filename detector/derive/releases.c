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

typedef struct {
    size_t index;      /* NOWHERE if no release fits. */
    bool is_undecided; /* The condition of a newer release could not be decided. */
} Match;

/* Assumes each release in turn until its condition holds. A NULL version rules none out. */
static Match find_release(Derivation *derivation, const char *version)
{
    Clauses releases = derivation->spec->releases;
    Match match = {NOWHERE, false};
    for (size_t i = 0; i < releases.count && match.index == NOWHERE; i++) {
        if (version && !covers_version(&releases.items[i], version))
            continue;
        derivation_assume_release(derivation, i);
        Value holds = derivation_test(derivation, releases.items[i].condition);
        match.index = is_true(holds) ? i : NOWHERE;
        match.is_undecided |= holds.kind != VALUE_BOOL;
    }
    return match;
}

/*
 * With no version to go by, the evidence is a release's own condition. For an operator that never
 * shows a version, it is also enough that every newer release is ruled out.
 */
static bool is_shown_by_conditions(const specdrift_spec *spec, Match match)
{
    if (match.index == NOWHERE)
        return !spec->releases.count;
    return !match.is_undecided &&
           (spec->releases.items[match.index].condition || (!spec->version && match.index > 0));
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
    const specdrift_spec *spec = derivation->spec;
    if (derivation->version && find_release(derivation, derivation->version).index != NOWHERE)
        return;
    Match match = find_release(derivation, NULL);
    derivation->is_unknown_release = derivation->version || !is_shown_by_conditions(spec, match);
    derivation->fits_no_release =
        derivation->is_unknown_release &&
        (derivation->version || (match.index == NOWHERE && !match.is_undecided));
    /* A version beyond all that the spec knows is taken to do what the newest does. */
    derivation->is_release_guessed =
        derivation->is_unknown_release && !is_newer_than_all(spec->releases, derivation->version);
    derivation_assume_release(derivation, match.index == NOWHERE ? 0 : match.index);
}
