/* Takes one step of a repair plan, and judges the server's answers by comparing again. */
#include "fix/step.h"

#include "fix/admission.h"
#include "fix/findings.h"
#include "kinds/rollouts.h"
#include "kinds/shape.h"

enum { MAX_SENDS = 3 };

void answer_free(Answer *answer)
{
    json_decref(answer->live);
    specdrift_report_free(answer->report);
    *answer = (Answer){0};
}

/*
 * The answer gets the managedFields of the object that was checked. A patch takes over a field even
 * if admission puts its old value back, and a new owner alone must not pass for a repair.
 */
static json_t *with_owners_of(const json_t *checked, json_t *answered)
{
    json_t *copy = json_copy(answered);
    json_t *metadata = json_copy(dig(answered, "metadata"));
    if (json_object_set(metadata, "managedFields", dig(checked, "metadata.managedFields")) != 0)
        json_object_del(metadata, "managedFields");
    json_object_set_new(copy, "metadata", metadata);
    return copy;
}

static json_t *objects_with(const LiveResource *resource, const ReportObject *object,
                            json_t *answered)
{
    json_t *objects = json_copy(resource->now->input.objects);
    const json_t *checked = find_object(objects, object->identity);
    for (size_t i = 0; i < json_array_size(objects); i++)
        if (json_array_get(objects, i) == checked)
            json_array_set_new(objects, i, with_owners_of(checked, answered));
    return objects;
}

/* Fill in the report of an answer that holds an object. Returns false if there can be none. */
static bool compare_again(const LiveResource *resource, const ReportObject *object, Answer *answer)
{
    const CheckInput *input = &resource->now->input;
    specdrift_options options = inspection_options(resource->now, &resource->cluster->inventory);
    json_t *objects = objects_with(resource, object, answer->live);
    specdrift_error error;
    if (check_input_run(&answer->report, input, objects, &options, &error) != SPECDRIFT_OK) {
        catalog_hide_cause(resource->cluster->inventory.catalog, &error);
        failed(&answer->failure, "the server's %s %s cannot be checked: %s", object->identity.kind,
               object->identity.name, error.message);
    }
    json_decref(objects);
    return answer->report != NULL;
}

Answer try_patch(const LiveResource *resource, const ReportObject *object)
{
    Answer answer = {0};
    answer.reply = send_patch(resource, object, true, &answer.live, &answer.failure);
    if (answer.reply == REPLY_OK && !compare_again(resource, object, &answer))
        answer.reply = REPLY_FAILED;
    return answer;
}

/* How many of an object's findings are gone or different in the answer. */
static size_t count_changed(const ReportObject *object, const Answer *answer)
{
    const ReportObject *after = report_object(answer->report, object->identity);
    size_t count = 0;
    EACH_IN (finding, object->findings)
        count += !has_finding(after, finding);
    return count;
}

static StepEnd end_without_write(Reply reply)
{
    if (reply == REPLY_STALE || reply == REPLY_NOT_FOUND)
        return STEP_STALE;
    return reply == REPLY_REFUSED ? STEP_REFUSED : STEP_FAILED;
}

/* The guard of a patch tests the generation, or the whole version where there is none. */
static bool is_untouched(const json_t *checked, const json_t *live)
{
    return have_same(checked, live, "metadata.uid") &&
           have_same(checked, live,
                     dig(live, "metadata.generation") ? "metadata.generation"
                                                      : "metadata.resourceVersion");
}

/*
 * Find out what became of a patch whose answer was lost for the reason in `lost`. It was stored if
 * the object has changed as the dry run foretold. STEP_FAILED means that it was not.
 */
static StepEnd read_back(const LiveResource *resource, const ReportObject *object,
                         const Answer *tried, const Failure *lost, Answer *answer)
{
    Failure *failure = &answer->failure;
    if (read_object(resource, object->identity, &answer->live, failure) != REPLY_OK ||
        !compare_again(resource, object, answer)) {
        failed(failure, "%s; the patch may have been stored, and reading it back failed: %s",
               lost->message, failure->message);
        return STEP_UNKNOWN;
    }
    size_t changed = count_changed(object, answer);
    if (changed >= count_changed(object, tried))
        return STEP_APPLIED;
    if (!changed &&
        is_untouched(find_object(resource->now->input.objects, object->identity), answer->live)) {
        failed(failure, "%s; the object was read back, and is unchanged", lost->message);
        return STEP_FAILED;
    }
    failed(failure,
           "%s; the object has changed and still differs, so the patch may have been stored "
           "and undone",
           lost->message);
    return STEP_UNKNOWN;
}

/*
 * Send a patch that got no answer before, if `lost` has a message, or else for the first time. The
 * earlier request may still arrive, but the guard lets only one of them be stored.
 */
static StepEnd send_once(const LiveResource *resource, const ReportObject *object,
                         const Answer *tried, Failure *lost, Answer *answer)
{
    answer_free(answer);
    answer->reply = send_patch(resource, object, false, &answer->live, &answer->failure);
    if (answer->reply == REPLY_OK) {
        compare_again(resource, object, answer);
        return STEP_APPLIED;
    }
    if (answer->reply == REPLY_UNKNOWN)
        *lost = answer->failure;
    return *lost->message ? read_back(resource, object, tried, lost, answer)
                          : end_without_write(answer->reply);
}

static StepEnd write_patch(const LiveResource *resource, const ReportObject *object,
                           const StepOptions *options, const Answer *tried, Answer *answer)
{
    Failure lost = {""};
    StepEnd end = STEP_STOPPED;
    for (int sends = 0; sends < MAX_SENDS && !is_stopped(options->stop); sends++) {
        end = send_once(resource, object, tried, &lost, answer);
        if (end != STEP_FAILED || answer->reply != REPLY_UNKNOWN)
            break;
    }
    if (end != STEP_APPLIED)
        return end;
    /* The Event names what the patch changed, and not what the server kept. */
    heed_admission(resource, object, tried->report);
    record_event(resource, object);
    return end;
}

/* Admission may rewrite a template on any update, such as one that only scales. */
static const char *harm_of_admission(const LiveResource *resource, const ReportObject *object,
                                     const StepOptions *options, Answer *answer)
{
    const json_t *checked = find_object(resource->now->input.objects, object->identity);
    if (object->restarts_pods || have_same(checked, answer->live, "spec.template"))
        return NULL;
    answer->restarts_pods =
        is_workload_kind(object->identity.kind) && replaces_pods_at_once(answer->live);
    if (object->pods_hold_data && !resource->cluster->inventory.catalog->allow_data_loss)
        return "admission would give its pods a new template, and they hold data; "
               "--allow-data-loss allows that";
    return answer->restarts_pods && !options->approved_in_advance
               ? "admission would restart its pods; --yes allows that"
               : NULL;
}

static StepEnd follow_dry_run(const LiveResource *resource, const ReportObject *object,
                              const StepOptions *options, const Answer *tried, Answer *answer)
{
    *answer = *tried;
    json_incref(answer->live);
    report_hold(answer->report);
    if (tried->reply != REPLY_OK)
        return is_stopped(options->stop) ? STEP_STOPPED : end_without_write(tried->reply);
    if (!count_changed(object, tried))
        return STEP_NEEDLESS;
    const char *harm = harm_of_admission(resource, object, options, answer);
    if (harm) {
        failed(&answer->failure, "%s", harm);
        return STEP_WITHHELD;
    }
    bool restarts_pods = answer->restarts_pods;
    StepEnd end =
        options->dry_run ? STEP_ACCEPTED : write_patch(resource, object, options, tried, answer);
    answer->restarts_pods = restarts_pods;
    return end;
}

/* The patch's guard covers only the object, which is why the resource is confirmed first. */
StepEnd take_step(const LiveResource *resource, const ReportObject *object,
                  const StepOptions *options, const Answer *tried, Answer *answer)
{
    *answer = (Answer){0};
    answer->reply = confirm_resource(resource, &answer->failure);
    if (is_stopped(options->stop))
        return STEP_STOPPED;
    if (answer->reply != REPLY_OK)
        return end_without_write(answer->reply);
    Answer own = tried ? (Answer){0} : try_patch(resource, object);
    StepEnd end = follow_dry_run(resource, object, options, tried ? tried : &own, answer);
    answer_free(&own);
    return end;
}
