/* Sets a probe up: finds the sample's CRD, chooses the fields, and installs the sample twice. */
#include "catalog/catalog.h"
#include "probe/disturbances.h"
#include "sandbox/logs.h"
#include "sandbox/reads.h"
#include "specdrift.h"
#include "support/spelling.h"
#include "support/terminal.h"

/* An operator that takes more CPU seconds than this to start, as a JVM does, is used again. */
static const double SLOW_START = 1.5;

/* ---- The sample and its fields ---- */

static bool guess_values(Probe *probe, Failure *failure)
{
    const json_t *crd = NULL, *object;
    EACH_ITEM (object, probe->options->samples)
        if (!crd && (crd = crd_for(probe->options->sandbox.crds, object)))
            probe->resource = object;
    if (!crd)
        return failed(failure, "-f holds no resource whose CustomResourceDefinition is in --crd");
    if (same_text(text_at(crd, "spec.scope"), "Cluster"))
        return failed(failure, "%s is cluster-scoped, and probe needs a namespace for each trial",
                      text_at(probe->resource, "kind"));
    specdrift_error error;
    if (specdrift_probe_fields(&probe->guesses, crd, probe->resource, &error))
        return failed(failure, "%s", error.message);
    json_t *spec = dig(probe->resource, "spec");
    probe->sample = spec ? json_incref(spec) : json_object();
    return true;
}

/* Whether `wanted` names this field or a map that holds it. It may leave out "spec.". */
static bool names_field(const char *wanted, const char *field)
{
    if (!starts_with(wanted, "spec.") && !same_text(wanted, "spec"))
        field += strlen("spec.");
    return *wanted && path_is_within(field, wanted);
}

static bool is_selected(const Probe *probe, const char *field)
{
    const json_t *waiver;
    size_t i;
    json_array_foreach (dig(probe->options->rules, "waivers"), i, waiver)
        if (same_text(text_at(waiver, "kind"), text_at(probe->resource, "kind")) &&
            starts_with(text_at(waiver, "path"), "spec.") &&
            names_field(text_at(waiver, "path"), field))
            return false;
    Words only = probe->options->only;
    for (i = 0; i < only.count; i++)
        if (names_field(only.items[i], field))
            return true;
    return !only.count;
}

static bool check_field_name(const Probe *probe, const char *wanted, Failure *failure)
{
    size_t skipped = starts_with(wanted, "spec.") ? 0 : strlen("spec.");
    Suggestion suggestion = {wanted};
    const json_t *field;
    EACH_ITEM (field, dig(probe->guesses, "fields")) {
        if (names_field(wanted, text_at(field, "name")))
            return true;
        suggestion_consider(&suggestion, text_at(field, "name") + skipped);
    }
    if (suggestion.best)
        return failed(failure, "--only: there is no field %s; did you mean %s?", wanted,
                      suggestion.best);
    return failed(failure, "--only: there is no field %s to try", wanted);
}

static bool select_fields(Probe *probe, Failure *failure)
{
    const json_t *guesses;
    size_t i;
    for (i = 0; i < probe->options->only.count; i++)
        if (!check_field_name(probe, probe->options->only.items[i], failure))
            return false;
    json_array_foreach (dig(probe->guesses, "fields"), i, guesses)
        if (is_selected(probe, text_at(guesses, "name")))
            *APPEND(probe->fields, probe->field_count) = (FieldState){
                text_at(guesses, "name"), guesses, .values = json_incref(dig(guesses, "values"))};
    return probe->field_count ||
           failed(failure, "%s has no fields to try under spec", text_at(probe->resource, "kind"));
}

/* ---- The sample's own installation ---- */

/* An operator that ignores wake-ups shows only in its first passes that it writes blindly. */
static void add_blind_writes(json_t *installation, const json_t *first, const json_t *restarted)
{
    if (installation != first)
        json_array_extend(dig(installation, "rewritten"), dig(first, "rewritten"));
    json_array_extend(dig(installation, "rewritten"), dig(restarted, "rewritten"));
}

/* Gives NULL, with the reason, unless the operator derives something and then comes to rest. */
static json_t *install_sample(Probe *probe, double patience, char **log, Failure *failure)
{
    Worker worker = {probe};
    ProbeTrial current = {&worker};
    json_t *steps = json_pack("[O]", probe->sample);
    json_t *first = json_incref((json_t *)install_spec(&current, steps));
    const json_t *last = first ? wait_again(&current, patience) : NULL;
    bool ok = has_come_to_rest(last) && json_array_size(dig(last, "objects"));
    if (!last)
        failed(failure, "%s", probe->has_failed ? probe->failure.message : "interrupted");
    else if (dig(last, "invalid"))
        failed(failure, "the sample was refused: %s",
               probe->options->hides_values ? "a run without --hide-values gives the cause"
                                            : text_at(last, "reason"));
    else if (!ok && !has_come_to_rest(last))
        failed(failure, "the operator fails with the sample: %s", text_at(last, "reason"));
    else if (!ok)
        failed(failure, "the operator derives nothing from the sample%s%s",
               dig(last, "reason") ? ": " : "", text_at(last, "reason"));
    if (!ok && last && !probe->options->hides_values)
        *log = log_excerpt(text_at(*text_at(last, "log") ? last : first, "log"));
    json_t *installation = ok ? json_incref((json_t *)last) : NULL;
    bool is_slow = ok && trial_startup_cost(current.trial) > SLOW_START;
    if (ok && patience == PATIENCE_BRIEF)
        add_blind_writes(installation, first, is_slow ? NULL : restart_operator(&current));
    probe->reuses_operators = false;
    end_trial(&current);
    probe->reuses_operators = is_slow;
    json_decref(first);
    json_decref(steps);
    return installation;
}

/* Side by side, two such installations would overwrite that object again and again. */
static bool overwrites_shared_object(const json_t *first, const json_t *second)
{
    const json_t *object;
    EACH_ITEM (object, dig(first, "objects")) {
        const json_t *later = find_named(dig(second, "objects"), identity_of(object));
        if (later && !dig(object, "metadata.namespace") && !json_equal(object, later))
            return true;
    }
    return false;
}

static bool install_baseline(Probe *probe, char **log, Failure *failure)
{
    /* The sandbox learns the operator's pauses from the first, so that one is given time. */
    json_t *first = install_sample(probe, PATIENCE_USUAL, log, failure);
    json_t *second = first ? install_sample(probe, PATIENCE_BRIEF, log, failure) : NULL;
    if (second) {
        learn_what_varies(probe, first, second);
        probe->runs_one_at_a_time |= overwrites_shared_object(first, second);
        json_array_extend(dig(first, "rewritten"), dig(second, "rewritten"));
        probe->random_defaults = stored_only_in(probe, first, second);
        probe->baseline = json_incref(first);
        keep_fresh(probe, probe->sample, first);
    }
    json_decref(second);
    json_decref(first);
    return probe->baseline != NULL;
}

/* Two installations cannot have the same node port at once. */
static bool holds_node_port(const json_t *value)
{
    const char *key;
    json_t *part;
    json_object_foreach ((json_t *)value, key, part)
        if (holds_node_port(part) ||
            (strcasestr(key, "port") && json_integer_value(part) >= 30000 &&
             json_integer_value(part) <= 32767))
            return true;
    EACH_ITEM (part, value)
        if (holds_node_port(part))
            return true;
    return false;
}

static size_t thread_count(const Probe *probe)
{
    size_t capacity = probe->runs_one_at_a_time ? 1 : sandbox_capacity(probe->sandbox);
    /* Each thread pays for a start of its own, and such an operator takes much memory. */
    return probe->reuses_operators ? (capacity + 1) / 2 : capacity;
}

/* The sample's cluster-scoped objects can exist only once, so one trial holds them for all. */
static bool create_shared_objects(Probe *probe, Trial *holder, Failure *failure)
{
    const json_t *object;
    EACH_ITEM (object, probe->options->samples)
        if (object != probe->resource && trial_is_cluster_scoped(holder, object) &&
            json_array_append_new(probe->shared, trial_create(holder, object, failure)) != 0)
            return false;
    sandbox_make_up_storage(probe->sandbox);
    return true;
}

static bool run_in_sandbox(Probe *probe, char **log, Failure *failure)
{
    show_progress("starting the sandbox");
    probe->sandbox = sandbox_open(&probe->options->sandbox, failure);
    if (probe->sandbox) {
        show_progress("installing the sample");
        probe->server_version = sandbox_server_version(probe->sandbox);
        probe->runs_one_at_a_time =
            sandbox_capacity(probe->sandbox) == 1 || holds_node_port(probe->sample);
    }
    Trial *holder = probe->sandbox ? trial_open(probe->sandbox, NULL, failure) : NULL;
    bool ok = holder && create_shared_objects(probe, holder, failure) &&
              install_baseline(probe, log, failure) &&
              (!probe->verification || is_sample_compared(probe, failure));
    if (ok) {
        run_rounds(probe, thread_count(probe));
        settle_postponed(probe);
    }
    show_progress("%s", "");
    trial_close(holder);
    sandbox_close(probe->sandbox);
    return ok && (!probe->has_failed || failed(failure, "%s", probe->failure.message));
}

static void probe_free(Probe *probe)
{
    for (size_t i = 0; i < probe->field_count; i++) {
        json_decref(probe->fields[i].values);
        json_decref(probe->fields[i].base);
        json_decref(probe->fields[i].invalid);
        json_decref(probe->fields[i].plain_places);
    }
    free(probe->fields);
    disturbances_free(probe->disturbances);
    verification_free(probe->verification);
    json_t *owned[] = {probe->sample,
                       probe->guesses,
                       probe->baseline,
                       probe->fresh,
                       probe->twins,
                       probe->faults,
                       probe->undecided,
                       probe->unchecked,
                       probe->shared,
                       probe->drawn,
                       probe->updated_templates,
                       probe->server_version,
                       probe->tested_templates,
                       probe->postponed,
                       probe->random_defaults};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        json_decref(owned[i]);
    pthread_cond_destroy(&probe->progressed);
    pthread_mutex_destroy(&probe->lock);
}

json_t *probe_operator(const ProbeOptions *options, char **log, Failure *failure)
{
    Probe probe = {options,
                   .deadline = seconds_now() + options->budget,
                   .disturbances = disturbances_new(),
                   .fresh = json_object(),
                   .shared = json_array(),
                   .twins = json_array(),
                   .faults = json_array(),
                   .undecided = json_array(),
                   .unchecked = json_object(),
                   .drawn = json_array(),
                   .updated_templates = json_object(),
                   .tested_templates = json_object(),
                   .postponed = json_array(),
                   .random_state = 1};
    pthread_mutex_init(&probe.lock, NULL);
    pthread_cond_init(&probe.progressed, NULL);
    /* With no faults yet, saving only makes the folder. Better to learn now that it cannot. */
    const char *folder = options->save_folder;
    bool ok = guess_values(&probe, failure) && select_fields(&probe, failure) &&
              (!options->verified || (probe.verification = verification_open(&probe, failure))) &&
              (!folder || save_faults(&probe, folder, failure)) &&
              run_in_sandbox(&probe, log, failure);
    if (ok)
        group_faults(&probe);
    add_disturbed_faults(&probe);
    ok = ok && (!folder || save_faults(&probe, folder, failure));
    json_t *report = ok ? probe_report(&probe) : NULL;
    if (report && probe.verification)
        json_object_set_new(report, "verification", verification_report(&probe));
    hide_in_report(&probe, report);
    probe_free(&probe);
    return report;
}
