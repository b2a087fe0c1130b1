/*
 * Recognises a container that was renamed. A comparison sees one container missing and another
 * extra, and repairing only one of the two would leave the pod with a twin, or with neither.
 */
#include "compare/safety_rules.h"

/* An image without its tag and digest. */
static const char *repository_of(Pool *pool, const json_t *container)
{
    const char *image = text_at(container, "image");
    size_t last_part = 0;
    for (size_t i = 0; image[i] && image[i] != '@'; i++)
        last_part = image[i] == '/' ? i : last_part;
    size_t length = last_part;
    while (image[length] && image[length] != ':' && image[length] != '@')
        length++;
    return length ? copy_bytes(pool, image, length) : NULL;
}

static bool look_alike(Pool *pool, const json_t *a, const json_t *b)
{
    const json_t *port;
    EACH_ITEM (port, field_of(a, "ports"))
        if (dig(port, "containerPort") && declares_port(b, dig(port, "containerPort")))
            return true;
    return same_text(repository_of(pool, a), repository_of(pool, b)) ||
           (dig(a, "command") && same_json(dig(a, "command"), dig(b, "command")) &&
            same_json(dig(a, "args"), dig(b, "args")));
}

static bool is_about_container(const Finding *finding)
{
    const Place *list = finding->place->parent;
    return finding->place->is_item && list->parent->shape == &pod_spec_shape &&
           is_one_of(list->key, (const char *[]){"containers", "initContainers", NULL});
}

static void withhold_twin(Finding *missing, const Review *patched)
{
    for (const Place **each = patched->containers; *each; each++)
        if (same_text((*each)->parent->key, missing->place->parent->key) && (*each)->key &&
            !desires_entry((*each)->parent, (*each)->key) &&
            look_alike(patched->pool, missing->expected, (*each)->live))
            withhold(missing, REMEDY_MANUAL,
                     format_text(patched->pool, "the container %s seems to be this one, renamed",
                                 (*each)->key));
}

/* Without the missing container's image, any container that the spec does not name may be it. */
static void keep_stand_ins(Comparison *comparison, const Finding *missing)
{
    for (size_t i = 0; i < comparison->finding_count; i++) {
        Finding *extra = comparison->findings[i];
        if (is_about_container(extra) && extra->type == FINDING_EXTRA &&
            same_text(extra->place->parent->key, missing->place->parent->key) &&
            (look_alike(comparison->pool, missing->expected, extra->actual) ||
             (!dig(missing->expected, "image") && !extra->place->desired)))
            withhold(extra, REMEDY_MANUAL,
                     format_text(comparison->pool,
                                 "it may stand in for the container %s, which cannot be added",
                                 missing->place->key));
    }
}

void keep_one_of_each_container(Comparison *comparison, const Review *patched)
{
    for (size_t i = 0; i < comparison->finding_count; i++) {
        Finding *finding = comparison->findings[i];
        if (!is_about_container(finding) || finding->actual)
            continue;
        withhold_twin(finding, patched);
        if (finding->remedy != REMEDY_PATCH)
            keep_stand_ins(comparison, finding);
    }
}
