/* Recognises a finding in another check of the same object. */
#include "fix/findings.h"

bool have_same(const json_t *a, const json_t *b, const char *path)
{
    return same_json(dig(a, path), dig(b, path));
}

bool has_any_patch(const Report *report)
{
    EACH_IN (object, report->objects)
        if (has_patch(object))
            return true;
    return false;
}

/* A finding that the library leaves out of the patch always has a message that says why. */
bool is_in_patch(const ReportObject *object, const ReportFinding *finding)
{
    return has_patch(object) && (object->action == ACTION_PATCH || !*finding->message);
}

static bool has_match(const ReportObject *object, const ReportFinding *finding, bool with_actual)
{
    if (!object)
        return false;
    EACH_IN (other, object->findings)
        if (same_text(other->path, finding->path) &&
            same_json(other->expected, finding->expected) &&
            (!with_actual || same_json(other->actual, finding->actual)))
            return true;
    return false;
}

bool expects_the_same(const ReportObject *object, const ReportFinding *finding)
{
    return has_match(object, finding, false);
}

bool has_finding(const ReportObject *object, const ReportFinding *finding)
{
    return has_match(object, finding, true);
}
