/*
 * Exposes the sandbox to tests. It opens one, then runs each line of its input as a command, and
 * answers each with one line of JSON.
 *
 *     sandbox_probe CRD_FILE [--no-isolation] [--root DIR] [--env NAME=VALUE]... -- COMMAND...
 *     {"do": "open", "trial": 0, "namespace": "shop"}
 */
#include "manifest/manifest.h"
#include "sandbox/disturbances.h"

enum { MAX_TRIALS = 4, MAX_VARIABLES = 16 };

static json_t *describe_wait(Trial *trial, double patience)
{
    static const char *const states[] = {"finished", "waiting",   "crashed",
                                         "looping",  "timed out", "stopped"};
    TrialOutcome outcome = trial_wait(trial, patience, NULL);
    json_t *answer =
        json_pack("{ssss?sosOsOsO}", "state", states[outcome.state], "reason", outcome.reason,
                  "log", json_of_text(outcome.log), "refused", outcome.refused, "looping",
                  outcome.looping, "rewritten", outcome.rewritten);
    trial_outcome_free(&outcome);
    return answer;
}

/* NULL on failure. */
static json_t *run(Sandbox *sandbox, Trial **trial, const json_t *command, Failure *failure)
{
    const char *action = text_at(command, "do");
    const json_t *object = dig(command, "object");
    if (same_text(action, "open")) {
        trial_close(*trial);
        *trial = trial_open(sandbox, json_string_value(dig(command, "namespace")), failure);
        return *trial ? json_string(trial_namespace(*trial)) : NULL;
    }
    if (same_text(action, "start"))
        return trial_start_operator(*trial, failure) ? json_true() : NULL;
    if (same_text(action, "create"))
        return trial_create(*trial, object, failure);
    if (same_text(action, "patch"))
        return trial_patch(*trial, object, dig(command, "patch"), failure);
    if (same_text(action, "wait"))
        return describe_wait(*trial, json_number_value(dig(command, "patience")));
    if (same_text(action, "make up storage")) {
        sandbox_make_up_storage(sandbox);
        return json_true();
    }
    if (same_text(action, "limit nodes")) {
        trial_limit_nodes(*trial);
        return json_true();
    }
    if (same_text(action, "reset"))
        return json_boolean(trial_reset(*trial));
    return trial_objects(*trial, dig(command, "given") ? OBJECTS_GIVEN : OBJECTS_DERIVED);
}

static void answer(json_t *result, const Failure *failure)
{
    json_t *line = result ? json_pack("{so}", "result", result)
                          : json_pack("{so}", "error", json_of_text(failure->message));
    json_dumpf(line, stdout, JSON_COMPACT);
    json_decref(line);
    puts("");
    fflush(stdout);
}

static void serve(Sandbox *sandbox)
{
    Trial *trials[MAX_TRIALS] = {0};
    json_t *command;
    while (!*sandbox_stop_flag() && (command = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL))) {
        Failure failure;
        Trial **trial = &trials[json_integer_value(dig(command, "trial")) % MAX_TRIALS];
        answer(run(sandbox, trial, command, &failure), &failure);
        json_decref(command);
    }
    for (size_t i = 0; i < MAX_TRIALS; i++)
        trial_close(trials[i]);
}

int main(int argc, char **argv)
{
    Failure failure;
    const char *variables[MAX_VARIABLES + 1] = {0};
    json_t *crds = manifest_load(argv[1], &failure);
    SandboxOptions options = {crds, .environment = variables};
    int at = 2;
    for (size_t count = 0; at < argc && !same_text(argv[at], "--"); at++) {
        if (same_text(argv[at], "--root"))
            options.root = argv[++at];
        else if (same_text(argv[at], "--env") && count < MAX_VARIABLES)
            variables[count++] = argv[++at];
        else
            options.no_isolation = true;
    }
    options.command = (const char *const *)argv + at + 1;
    Sandbox *sandbox = crds ? sandbox_open(&options, &failure) : NULL;
    answer(sandbox ? json_true() : NULL, &failure);
    if (sandbox)
        serve(sandbox);
    int status = sandbox ? 0 : 2;
    sandbox_close(sandbox);
    json_decref(crds);
    return status;
}
