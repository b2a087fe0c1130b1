/* Recognises a finding in another check of the same object. */
#include "fix/findings.h"

#include "report/results.h"

bool have_same(const json_t *a, const json_t *b, const char *path)
{
    return json_at(a, path) == json_at(b, path) || json_equal(json_at(a, path), json_at(b, path));
}

char *object_key(const json_t *object)
{
    return result_key(text_at(object, "apiVersion"), text_at(object, "kind"),
                      text_at(object, "namespace"), text_at(object, "name"));
}

bool has_patch(const json_t *object)
{
    return json_at(object, "patch") || json_at(object, "patchWithheld");
}

bool has_any_patch(const json_t *report)
{
    size_t i;
    const json_t *object;
    json_array_foreach (json_at(report, "objects"), i, object)
        if (has_patch(object))
            return true;
    return false;
}

/* A finding that the library leaves out of the patch always has a message that says why. */
bool is_in_patch(const json_t *object, const json_t *finding)
{
    return has_patch(object) &&
           (equal(text_at(object, "action"), "patch") || !json_at(finding, "message"));
}

static bool has_match(const json_t *object, const json_t *finding, bool with_actual)
{
    size_t i;
    const json_t *other;
    json_array_foreach (json_at(object, "findings"), i, other)
        if (have_same(other, finding, "path") && have_same(other, finding, "expected") &&
            (!with_actual || have_same(other, finding, "actual")))
            return true;
    return false;
}

bool expects_the_same(const json_t *object, const json_t *finding)
{
    return has_match(object, finding, false);
}

bool has_finding(const json_t *object, const json_t *finding)
{
    return has_match(object, finding, true);
}
