/* Starts the sandbox for an operator, and finds out which resources are that operator's. */
#include "recording/recorder.h"

#include "recording/objects.h"
#include "support/terminal.h"

enum { MOST_ROUNDS = 4 };

/* The sandbox cannot convert, so a resource is read in the version that is stored. */
static json_t *kind_of(const json_t *crd)
{
    const char *name = "";
    const json_t *version;
    EACH_ITEM (version, json_at(crd, "spec.versions"))
        if (json_is_true(json_at(version, "served")) &&
            (!*name || json_is_true(json_at(version, "storage"))))
            name = text_at(version, "name");
    return json_pack("{soss}", "apiVersion",
                     json_sprintf("%s/%s", text_at(crd, "spec.group"), name), "kind",
                     text_at(crd, "spec.names.kind"));
}

/* Among several CRDs, the operator's are those that it asks for when it starts. */
static bool find_kinds(Recorder *recorder, char **log, Failure *failure)
{
    if (json_array_size(recorder->crds) == 1)
        return json_array_append_new(recorder->kinds, kind_of(json_array_get(recorder->crds, 0))) ==
               0;
    Trial *trial = trial_open(recorder->sandbox, NULL, failure);
    bool ok = trial && trial_start_operator(trial, failure);
    TrialOutcome outcome = ok ? trial_wait(trial, PATIENCE_USUAL, NULL) : (TrialOutcome){0};
    if (ok && !is_at_rest(outcome.state)) {
        ok = failed(failure, "the operator failed in the sandbox: %s", outcome.reason);
        *log = xstrdup(outcome.log);
    }
    const json_t *crd;
    EACH_ITEM (crd, recorder->crds)
        if (ok && trial_was_asked_for(trial, text_at(crd, "metadata.name")))
            json_array_append_new(recorder->kinds, kind_of(crd));
    trial_outcome_free(&outcome);
    trial_close(trial);
    return ok;
}

bool recorder_open(Recorder *recorder, const LiveStore *live, char **log, Failure *failure)
{
    *log = NULL;
    recorder->kinds = json_array();
    recorder->crds =
        recorder->options.crds ? crds_among(recorder->options.crds) : live_crds(live, failure);
    if (!recorder->crds)
        return failed(failure, "%s; or give the operator's CRDs with --crd", failure->message);
    if (!json_array_size(recorder->crds))
        return failed(failure, "the %s no CRD; give the operator's with --crd",
                      live->is_cluster ? "cluster has" : "files hold");
    recorder->options.crds = recorder->crds;
    show_progress("Starting the sandbox");
    recorder->sandbox = sandbox_open(&recorder->options, failure);
    bool ok = recorder->sandbox && find_kinds(recorder, log, failure);
    show_progress("%s", "");
    return ok;
}

void recorder_close(Recorder *recorder)
{
    sandbox_close(recorder->sandbox);
    json_decref(recorder->crds);
    json_decref(recorder->kinds);
    recorder->sandbox = NULL;
    recorder->crds = recorder->kinds = NULL;
}

static bool is_derived(const Recorder *recorder, const json_t *resource)
{
    const json_t *owner, *kind;
    EACH_ITEM (owner, json_at(resource, "metadata.ownerReferences"))
        EACH_ITEM (kind, recorder->kinds)
            if (json_equal(json_at(owner, "kind"), json_at(kind, "kind")))
                return true;
    return false;
}

/* An operator reads more kinds than an auditor's role allows, so one that has resources will do. */
static json_t *select_all_kinds(const Recorder *recorder, LiveStore *live)
{
    json_t *resources = json_array(), *problems = json_array();
    const json_t *each;
    Failure failure;
    EACH_ITEM (each, recorder->kinds)
        if (!live_select(live, text_at(each, "apiVersion"), text_at(each, "kind"), resources,
                         &failure))
            json_array_append_new(problems, json_of_text(failure.message));
    const char *prefix = live->cluster.prefix;
    EACH_ITEM (each, problems)
        if (json_array_size(resources))
            complain("warning: %s%s; that kind is not audited", prefix, json_string_value(each));
        else
            results_add_error(live->cluster.results, "%s%s", prefix, json_string_value(each));
    json_decref(problems);
    return resources;
}

json_t *recorder_select(const Recorder *recorder, LiveStore *live)
{
    json_t *resources = select_all_kinds(recorder, live);
    for (size_t i = json_array_size(resources); i-- > 0;)
        if (is_derived(recorder, json_array_get(resources, i)))
            json_array_remove(resources, i);
    return resources;
}

static void look_at_live_objects(const Recorder *recorder, const LiveStore *live,
                                 RecordedResource *recorded)
{
    json_t *owned = live_owned_by(live, recorded->resource), *object;
    recorded->expected = json_array();
    EACH_ITEM (object, owned) {
        ObjectName name = name_of(object);
        /* An operator that finds no Routes makes an Ingress instead, and much else may differ too.
         */
        if (!sandbox_has_kind(recorder->sandbox, object))
            leave_unrecorded(recorded, VERDICT_UNCHECKED,
                             "it owns a %s, a kind that the sandbox lacks; give its CRD with --crd",
                             name.kind);
        if (!may_be_kept_on_purpose(object, owned))
            json_array_append_new(recorded->expected, json_pack("{sss{ss}}", "kind", name.kind,
                                                                "metadata", "name", name.name));
    }
    json_decref(owned);
}

void recorder_record(const Recorder *recorder, LiveStore *live, RecordedResources selected)
{
    live_read_common_kinds(live);
    gather_inputs(live, selected, recorder->kinds);
    for (RecordedResource *recorded = selected.items; recorded != selected.items + selected.count;
         recorded++) {
        const json_t *crd = crd_for(recorder->crds, recorded->resource);
        if (json_at(recorded->resource, "metadata.deletionTimestamp"))
            leave_unrecorded(recorded, VERDICT_SKIPPED, "it is being deleted");
        else if (equal(text_at(crd, "spec.scope"), "Cluster"))
            leave_unrecorded(recorded, VERDICT_UNCHECKED, "a cluster-scoped resource needs a spec");
        else
            look_at_live_objects(recorder, live, recorded);
    }
    /* With one input at hand, the operator may go on to look for the next. */
    for (int round = 1; round <= MOST_ROUNDS; round++) {
        derive_all(recorder, selected);
        if (round == MOST_ROUNDS || !add_sought_inputs(recorder, live, selected))
            break;
    }
}
