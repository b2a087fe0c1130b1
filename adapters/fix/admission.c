/* Turns the findings that a default or admission explains into notes, with a rule to suggest. */
#include "fix/admission.h"

#include "audit/inspection.h"
#include "fix/findings.h"
#include "fix/plan.h"

static bool has_suffix(const char *text, const char *suffix)
{
    return strlen(text) >= strlen(suffix) && equal(text + strlen(text) - strlen(suffix), suffix);
}

/* The rewrite that turns the wanted image into the live one, or NULL if they differ in more. */
static json_t *rewrite_between(const char *wanted, const char *live)
{
    /* Admission often appends a digest as well, which needs no rule. */
    char *mirrored = xstrndup(live, strchr(wanted, '@') ? strlen(live) : strcspn(live, "@"));
    const char *tail = strchr(wanted, '/');
    while (tail && !has_suffix(mirrored, tail))
        tail = strchr(tail + 1, '/');
    json_t *rewrite = tail && !equal(wanted, mirrored)
                          ? json_pack("{ss%ss%}", "from", wanted, (size_t)(tail - wanted) + 1, "to",
                                      mirrored, strlen(mirrored) - strlen(tail) + 1)
                          : NULL;
    free(mirrored);
    return rewrite;
}

/* The message is made from the finding as it is shown, so it holds nothing that is masked. */
static json_t *admitted_note(const json_t *shown, const json_t *finding)
{
    const char *path = text_at(finding, "path");
    json_t *rewrite = has_suffix(path, ".image") ? rewrite_between(text_at(finding, "expected"),
                                                                   text_at(finding, "actual"))
                                                 : NULL;
    json_t *rule = rewrite ? rewrite
                           : json_pack("{sssOss}", "kind", text_at(shown, "kind"), "path",
                                       json_at(finding, "path"), "reason", "set by admission");
    char *text = must(json_dumps(rule, JSON_PRESERVE_ORDER));
    char *message = xprintf("%s, so no patch can change it; for a plain audit to accept it, add "
                            "%s to the %s of a rules file",
                            rewrite ? "admission rewrites this image"
                                    : "admission or a default of the server decides this",
                            text, rewrite ? "rewrites" : "waivers");
    json_t *note = json_pack("{sssOso}", "type", "admitted", "path", json_at(finding, "path"),
                             "message", json_of_text(message));
    free(message);
    free(text);
    json_decref(rule);
    return note;
}

/* An entry may share its arrays with the library's report, so they are replaced, never edited. */
static void add_note(json_t *shown, json_t *note)
{
    json_t *notes = json_copy(json_at(shown, "notes"));
    json_array_append_new(notes, note);
    json_object_set_new(shown, "notes", notes);
}

static void turn_into_note(json_t *shown, const json_t *admitted)
{
    json_t *kept = json_array();
    size_t i;
    json_t *finding;
    json_array_foreach (json_at(shown, "findings"), i, finding)
        if (have_same(finding, admitted, "path") && have_same(finding, admitted, "type"))
            add_note(shown, admitted_note(shown, finding));
        else
            json_array_append(kept, finding);
    json_object_set_new(shown, "findings", kept);
}

static void drop_patch(json_t *entry, json_t *shown)
{
    static const char *const keys[] = {"patch", "patchWithheld", "outcome", "outcomeReason"};
    for (size_t i = 0; i < LENGTH_OF(keys); i++)
        json_object_del(shown, keys[i]);
    json_object_set_new(shown, "restartsPods", json_false());
    json_object_set_new(shown, "action", json_string("none"));
    drop_step(entry, shown);
}

static bool has_findings(const json_t *entry)
{
    size_t i;
    const json_t *object;
    json_array_foreach (json_at(entry, "objects"), i, object)
        if (json_array_size(json_at(object, "findings")))
            return true;
    return false;
}

void note_admitted(json_t *entry, const json_t *object, const json_t *after)
{
    json_t *shown = entry_for_object(entry, name_in(object));
    const json_t *answered = entry_for_object(after, name_in(object));
    size_t count = json_array_size(json_at(shown, "findings"));
    size_t i;
    const json_t *finding;
    json_array_foreach (json_at(object, "findings"), i, finding)
        if (count && is_in_patch(object, finding) && has_finding(answered, finding))
            turn_into_note(shown, finding);
    if (!count || json_array_size(json_at(shown, "findings")))
        return;
    drop_patch(entry, shown);
    if (has_findings(entry))
        return;
    json_object_set_new(entry, "verdict", json_string("in-sync"));
    json_object_set_new(entry, "needsUpdating", json_false());
    json_object_del(entry, "plan");
}

static bool has_note(const json_t *shown, const json_t *wanted)
{
    size_t i;
    const json_t *note;
    json_array_foreach (json_at(shown, "notes"), i, note)
        if (have_same(note, wanted, "type") && have_same(note, wanted, "path"))
            return true;
    return false;
}

void copy_admitted_notes(json_t *shown, const json_t *later)
{
    size_t i;
    json_t *note;
    json_array_foreach (json_at(later, "notes"), i, note)
        if (equal(text_at(note, "type"), "admitted") && !has_note(shown, note))
            add_note(shown, json_incref(note));
}
