/*
 * Keeps half of a change out of a patch. A new bucket without its endpoint is worse than the old
 * bucket with the old one.
 */
#include "compare/partial_changes.h"

#include "compare/basis.h"
#include "compare/owners.h"

/* Each maps the path of a field to a sentence that says what the patch would leave undone. */
typedef struct {
    Pool *pool;
    json_t *fields;
    json_t *parents; /* The maps and lists that hold those fields. */
} Undone;

/* The name and the status of a resource decide much, but no edit of them is a change to carry out.
 */
static bool is_in_spec(const char *field)
{
    return starts_with(field, "spec.") || starts_with(field, "spec[");
}

/* The path of the map or list that holds a field; NULL if that is `spec` itself. */
static const char *parent_of(Pool *pool, const char *field)
{
    size_t length = strlen(field);
    while (--length > strlen("spec"))
        if (field[length] == '.' || field[length] == '[')
            return copy_bytes(pool, field, length);
    return NULL;
}

static void add_undone(Undone *undone, const json_t *fields, const char *path, const char *state)
{
    Pool *pool = undone->pool;
    const json_t *each;
    EACH_ITEM (each, fields) {
        const char *field = json_string_value(each);
        if (!is_in_spec(field) || field_of(undone->fields, field))
            continue;
        json_t *sentence =
            new_text(pool, format_text(pool, "%s also decides %s, which %s", field, path, state));
        put(pool, undone->fields, field, sentence);
        while ((field = parent_of(pool, field)) && !field_of(undone->parents, field))
            put(pool, undone->parents, field, sentence);
    }
}

/* `because` names the likeliest cause. The field that chose a list as a whole counts here too. */
static const json_t *all_causes(Pool *pool, const Finding *finding)
{
    const Trace *choice = json_array_size(finding->because) ? choice_of_list(finding->place) : NULL;
    if (!trace_has_field(choice))
        return finding->because;
    json_t *fields = trace_paths(pool, choice);
    const json_t *field;
    EACH_ITEM (field, finding->because)
        append(pool, fields, field);
    return fields;
}

/* The places that are unchecked come first, since they are the cause and the rest may follow from
 * them. */
static Undone find_undone(const Comparison *comparison)
{
    Pool *pool = comparison->pool;
    Undone undone = {pool, new_object(pool), new_object(pool)};
    for (size_t i = 0; i < comparison->unchecked_count; i++) {
        UncheckedPlace place = comparison->unchecked[i];
        add_undone(&undone, trace_paths(pool, place.fields), place.note.path,
                   format_text(pool, "is unchecked: %s", place.note.message));
    }
    for (size_t i = 0; i < comparison->finding_count; i++) {
        const Finding *finding = comparison->findings[i];
        if (finding->remedy != REMEDY_PATCH && json_array_size(finding->because))
            add_undone(&undone, all_causes(pool, finding), place_path(pool, finding->place),
                       "has no patch");
    }
    return undone;
}

static bool paths_overlap(Path pattern, Path path)
{
    for (size_t i = 0; i < pattern.count && i < path.count; i++)
        if (!path_step_matches(pattern.steps[i], path.steps[i]))
            return false;
    return true;
}

/* The operator wrote another value than one unset field gives, so that field was removed. */
static bool follows_removal(Comparison *comparison, const Finding *finding)
{
    size_t fields = 0;
    const json_t *field;
    EACH_ITEM (field, finding->because)
        fields += is_in_spec(json_string_value(field));
    return fields == 1 && finding->place->live &&
           writer_of(comparison, finding->place) != WRITER_OTHER;
}

static const char *why_unfollowed(Comparison *comparison, const Finding *finding, const char *field)
{
    const CompareContext *context = comparison->context;
    Path path;
    if (!context->unfollowed_count || path_parse(context->pool, field, &path))
        return NULL;
    for (size_t i = 0; i < context->unfollowed_count; i++) {
        UnfollowedField unfollowed = context->unfollowed_fields[i];
        if (paths_overlap(unfollowed.path, path) &&
            (unfollowed.is_set ||
             (path.count >= unfollowed.path.count && follows_removal(comparison, finding))))
            return format_text(context->pool, "the spec does not follow all that %s decides",
                               field);
    }
    return NULL;
}

static const char *why_partial(Comparison *comparison, const Undone *undone, const Finding *finding,
                               const char *field)
{
    const json_t *sentence = field_of(undone->parents, field);
    for (const char *above = field; above && !sentence; above = parent_of(undone->pool, above))
        sentence = field_of(undone->fields, above);
    return sentence ? json_string_value(sentence) : why_unfollowed(comparison, finding, field);
}

/* The metadata of an object changes nothing that it does. */
static bool may_hide_change(const CompareContext *context, const Note *note)
{
    for (const char *const *reason = context->harmless_reasons; *reason; reason++)
        if (strstr(note->message, *reason))
            return false;
    return note->type == NOTE_UNCHECKED && !starts_with(note->path, "metadata");
}

/* What a person added is no part of what the operator derives, so it does not count. */
static const char *any_undone_place(const Comparison *comparison)
{
    EACH_IN (note, comparison->notes)
        if (may_hide_change(comparison->context, note))
            return note->path;
    for (size_t i = 0; i < comparison->finding_count; i++)
        if (comparison->findings[i]->remedy != REMEDY_PATCH &&
            comparison->findings[i]->place->desired)
            return place_path(comparison->pool, comparison->findings[i]->place);
    return NULL;
}

/* With a recording, any two places of an object may belong to one change. */
static void withhold_unless_all_is_known(Comparison *comparison)
{
    const char *path = any_undone_place(comparison);
    for (size_t i = 0; path && i < comparison->finding_count; i++)
        withhold(
            comparison->findings[i], REMEDY_MANUAL,
            format_text(comparison->pool,
                        "it may be only part of a change, since %s is unchecked or has no patch",
                        path));
}

void withhold_partial_changes(Comparison *comparison)
{
    if (comparison->context->harmless_reasons && comparison->context->options->audits)
        withhold_unless_all_is_known(comparison);
    Undone undone = find_undone(comparison);
    if (!json_object_size(undone.fields) && !comparison->context->unfollowed_count)
        return;
    for (size_t i = 0; i < comparison->finding_count; i++) {
        Finding *finding = comparison->findings[i];
        const json_t *causes =
            finding->remedy == REMEDY_PATCH ? all_causes(undone.pool, finding) : NULL;
        const json_t *each;
        EACH_ITEM (each, causes) {
            const char *field = json_string_value(each);
            const char *why =
                is_in_spec(field) ? why_partial(comparison, &undone, finding, field) : NULL;
            if (why)
                withhold(finding, REMEDY_MANUAL,
                         format_text(undone.pool, "it is only part of a change: %s", why));
        }
    }
}
