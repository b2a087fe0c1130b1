/* Finds the findings that a default or admission explains, and suggests a rule for each. */
#include "fix/admission.h"

#include "base/path.h"
#include "fix/findings.h"

/* The rewrite that turns the wanted image into the live one, or NULL if they differ in more. */
static json_t *rewrite_between(const char *wanted, const char *live)
{
    /* Admission often appends a digest as well, which needs no rule. */
    char *mirrored = xstrndup(live, strchr(wanted, '@') ? strlen(live) : strcspn(live, "@"));
    const char *tail = strchr(wanted, '/');
    while (tail && !ends_with(mirrored, tail))
        tail = strchr(tail + 1, '/');
    json_t *rewrite = tail && !same_text(wanted, mirrored)
                          ? json_pack("{ss%ss%}", "from", wanted, (size_t)(tail - wanted) + 1, "to",
                                      mirrored, strlen(mirrored) - strlen(tail) + 1)
                          : NULL;
    free(mirrored);
    return rewrite;
}

static const char *text_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

/* `masked` is the finding as it is shown, so that the advice holds no secret. */
static json_t *advice_for(const char *kind, const ReportFinding *masked)
{
    json_t *rewrite = ends_with(masked->path, ".image")
                          ? rewrite_between(text_of(masked->expected), text_of(masked->actual))
                          : NULL;
    json_t *rule = rewrite ? rewrite
                           : json_pack("{ssssss}", "kind", kind, "path", masked->path, "reason",
                                       "set by admission");
    char *text = must(json_dumps(rule, JSON_PRESERVE_ORDER));
    json_t *advice =
        json_sprintf("%s, so no patch can change it; for a plain audit to accept it, add "
                     "%s to the %s of a rules file",
                     rewrite ? "admission rewrites this image"
                             : "admission or a default of the server decides this",
                     text, rewrite ? "rewrites" : "waivers");
    free(text);
    json_decref(rule);
    return advice;
}

/* An admitted place covers all that is below it, so the server must have kept all of that. */
static bool is_kept(const ReportObject *object, const char *path, const ReportObject *answered)
{
    EACH_IN (finding, object->findings)
        if (path_is_within(finding->path, path) &&
            !(is_in_patch(object, finding) && has_finding(answered, finding)))
            return false;
    return true;
}

static void add_place(Inspection *now, const ReportObject *object, const ReportFinding *finding)
{
    Report *masked = report_as_shown(now->report, now->report->showing);
    const ReportObject *shown = &masked->objects.items[object - now->report->objects.items];
    json_t *place = json_pack("{ssssssso}", "kind", object->identity.kind, "name",
                              object->identity.name, "path", finding->path, "reason",
                              advice_for(object->identity.kind,
                                         &shown->findings.items[finding - object->findings.items]));
    now->admitted = now->admitted ? now->admitted : json_array();
    if (!has_item(now->admitted, place))
        json_array_append(now->admitted, place);
    json_decref(place);
    specdrift_report_free(masked);
}

void heed_admission(const LiveResource *resource, const ReportObject *object, const Report *after)
{
    Inspection *now = resource->now;
    size_t known = json_array_size(now->admitted);
    const ReportObject *answered = report_object(after, object->identity);
    EACH_IN (finding, object->findings)
        if (has_finding(answered, finding) && is_kept(object, finding->path, answered))
            add_place(now, object, finding);
    if (json_array_size(now->admitted) > known)
        inspect_with_admitted(now, &resource->cluster->inventory);
}
