/* Matches resources against the names and namespaces on the command line. */
#include "inventory/selection.h"

#include "catalog/catalog.h"

#include <strings.h>

/* The part of an operand before its "/". The caller frees `word`, which holds `group` too. */
typedef struct {
    char *word;
    const char *group; /* NULL if none was given. */
} KindName;

static KindName kind_name_in(const char *operand)
{
    char *word = xstrndup(operand, strcspn(operand, "/"));
    char *group = strchr(word, '.');
    if (group)
        *group++ = '\0';
    return (KindName){word, group};
}

static bool is_served_as(const json_t *served, KindName name)
{
    if (name.group && !is_in_group(text_at(served, "apiVersion"), name.group))
        return false;
    const json_t *short_name;
    EACH_ITEM (short_name, dig(served, "shortNames"))
        if (same_text(json_string_value(short_name), name.word))
            return true;
    return *name.word && (strcasecmp(text_at(served, "kind"), name.word) == 0 ||
                          strcasecmp(text_at(served, "plural"), name.word) == 0);
}

const json_t *served_kind_named(const json_t *discovery, const char *operand)
{
    KindName name = kind_name_in(operand);
    const json_t *found = NULL;
    const json_t *served;
    EACH_ITEM (served, discovery)
        found = !found && is_served_as(served, name) ? served : found;
    free(name.word);
    return found;
}

/* Nothing gives the plural of a kind in a file that has no spec, so the regular English ones are
 * accepted. */
static bool is_spelling_of(const char *word, const char *kind)
{
    size_t same = 0;
    while (word[same] && strncasecmp(word + same, kind + same, 1) == 0)
        same++;
    word += same;
    kind += same;
    if (!*kind)
        return !*word || same_text(word, "s") || same_text(word, "es");
    return *kind == 'y' && starts_with(word, "ies") && same_text(word + strlen("ies"), kind + 1);
}

static bool names_kind_of(const json_t *discovery, const char *operand, Identity resource)
{
    KindName name = kind_name_in(operand);
    bool matches = is_spelling_of(name.word, resource.kind);
    const json_t *served;
    EACH_ITEM (served, discovery)
        matches |= same_text(text_at(served, "kind"), resource.kind) && is_served_as(served, name);
    matches &= !name.group || is_in_group(resource.api_version, name.group);
    free(name.word);
    return matches;
}

static const char *without_kind(const char *name)
{
    const char *slash = strchr(name, '/');
    return slash ? slash + 1 : name;
}

bool is_name_of(const Selection *selection, const char *name, Identity resource)
{
    return same_text(without_kind(name), resource.name) &&
           (!strchr(name, '/') || names_kind_of(selection->discovery, name, resource));
}

bool selection_includes(const Selection *selection, Identity resource)
{
    bool is_named = !selection->names.count;
    for (size_t i = 0; i < selection->names.count; i++)
        is_named |= is_name_of(selection, selection->names.items[i], resource);
    return is_named && !has_word(selection->excluded_namespaces, resource.namespace) &&
           (!selection->namespace || !*resource.namespace ||
            same_text(selection->namespace, resource.namespace));
}

const char *selection_only_name(const Selection *selection)
{
    return selection->names.count == 1 ? without_kind(selection->names.items[0]) : NULL;
}

void require_names(const Selection *selection, Matches resources, const char *prefix,
                   const char *where, Results *results)
{
    for (size_t i = 0; i < selection->names.count; i++) {
        const char *name = selection->names.items[i];
        size_t at = 0;
        while (at < resources.count &&
               !is_name_of(selection, name, stored_name(resources.items[at])))
            at++;
        if (at == resources.count)
            results_add_error(results, "%sno selected resource%s is named \"%s\"", prefix, where,
                              name);
    }
}
