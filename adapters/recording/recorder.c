/* Starts the sandbox for an operator, and finds out which resources are that operator's. */
#include "recording/recorder.h"

#include "recording/objects.h"
#include "sandbox/reads.h"
#include "support/terminal.h"

/* The sandbox cannot convert, so a resource is read in the version that is stored. */
static json_t *kind_of(const json_t *crd)
{
    const char *name = "";
    const json_t *version;
    EACH_ITEM (version, dig(crd, "spec.versions"))
        if (json_is_true(dig(version, "served")) &&
            (!*name || json_is_true(dig(version, "storage"))))
            name = text_at(version, "name");
    return json_pack("{sosssb}", "apiVersion",
                     json_sprintf("%s/%s", text_at(crd, "spec.group"), name), "kind",
                     text_at(crd, "spec.names.kind"), "clusterScoped",
                     same_text(text_at(crd, "spec.scope"), "Cluster"));
}

static bool has_text(const json_t *texts, const char *wanted, bool allows_wildcard)
{
    const json_t *text;
    EACH_ITEM (text, texts)
        if (same_text(json_string_value(text), wanted) ||
            (allows_wildcard && same_text(json_string_value(text), "*")))
            return true;
    return false;
}

static bool has_rule_for_status(const Recorder *recorder, const json_t *crd, bool allows_wildcard)
{
    char *status = xprintf("%s/status", text_at(crd, "spec.names.plural"));
    const json_t *rule;
    bool has_rule = false;
    EACH_ITEM (rule, recorder->options.pod ? recorder->options.pod->rules : NULL)
        has_rule |= has_text(dig(rule, "apiGroups"), text_at(crd, "spec.group"), allows_wildcard) &&
                    has_text(dig(rule, "resources"), status, allows_wildcard);
    free(status);
    return has_rule;
}

/*
 * Among several CRDs, the operator's are those that it asks for when it starts. It may wait for
 * something before it asks for them all, so its roles count too.
 */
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
        if (ok && (trial_was_asked_for(trial, text_at(crd, "metadata.name")) ||
                   has_rule_for_status(recorder, crd, false)))
            json_array_append_new(recorder->kinds, kind_of(crd));
    recorder->first_reads = ok ? trial_reads(trial) : NULL;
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
    json_decref(recorder->first_reads);
    recorder->sandbox = NULL;
    recorder->crds = recorder->kinds = recorder->first_reads = NULL;
}

static bool is_derived(const Recorder *recorder, const json_t *resource)
{
    const json_t *owner, *kind;
    EACH_ITEM (owner, dig(resource, "metadata.ownerReferences"))
        EACH_ITEM (kind, recorder->kinds)
            if (json_equal(dig(owner, "kind"), dig(kind, "kind")))
                return true;
    return false;
}

/*
 * An operator writes the status of its own resources, and not that of the Certificates it orders.
 * One of its namespaced kinds may have no status, so there the API group decides.
 */
static bool may_be_own_kind(const Recorder *recorder, const json_t *kind)
{
    const json_t *other;
    bool writes_any = false;
    EACH_ITEM (other, recorder->kinds) {
        if (!has_rule_for_status(recorder, crd_for(recorder->crds, other), true))
            continue;
        if (other == kind ||
            (!json_is_true(dig(kind, "clusterScoped")) &&
             same_group(text_at(other, "apiVersion"), text_at(kind, "apiVersion"))))
            return true;
        writes_any = true;
    }
    return !writes_any;
}

/* An operator reads more kinds than an auditor's role allows, so one that has resources will do. */
static json_t *select_all_kinds(const Recorder *recorder, LiveStore *live)
{
    json_t *resources = json_array(), *problems = json_array();
    const json_t *each;
    Failure failure;
    EACH_ITEM (each, recorder->kinds)
        if (may_be_own_kind(recorder, each) &&
            !live_select(live, text_at(each, "apiVersion"), text_at(each, "kind"), resources,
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
    json_t *owned = live_descendants_of(live, recorded->resource), *object;
    recorded->expected = json_array();
    EACH_ITEM (object, owned) {
        Identity name = name_of(object);
        /* An operator that finds no Routes makes an Ingress instead, and much else may differ too.
         */
        if (!sandbox_has_kind(recorder->sandbox, object))
            leave_unrecorded(recorded, VERDICT_UNCHECKED,
                             "it owns a %s, a kind that the sandbox lacks; give its CRD with --crd",
                             name.kind);
        if (!may_be_kept_on_purpose(object, owned))
            json_array_append_new(recorded->expected,
                                  json_pack("{sssss{ssss}}", "apiVersion", name.api_version, "kind",
                                            name.kind, "metadata", "name", name.name, "namespace",
                                            name.namespace));
    }
    json_decref(owned);
}

void recorder_record(const Recorder *recorder, LiveStore *live, RecordedResources selected)
{
    for (size_t i = 0; i < selected.count; i++) {
        json_t *resource = selected.items[i].resource;
        if (same_text(text_at(crd_for(recorder->crds, resource), "spec.scope"), "Cluster")) {
            json_object_del(dig(resource, "metadata"), "namespace");
            live_add_all_namespaces(live);
        }
    }
    live_read_common_kinds(live);
    gather_inputs(live, selected, recorder->kinds);
    for (RecordedResource *recorded = selected.items; recorded != selected.items + selected.count;
         recorded++) {
        if (dig(recorded->resource, "metadata.deletionTimestamp"))
            leave_unrecorded(recorded, VERDICT_SKIPPED, "it is being deleted");
        else if (recorder->is_for_plan && !*name_of(recorded->resource).namespace)
            leave_unrecorded(recorded, VERDICT_UNCHECKED, "a cluster-scoped resource needs a spec");
        else
            look_at_live_objects(recorder, live, recorded);
    }
    derive_all(recorder, live, selected);
}
