/* Remembers the server's answer for each object, so that a watch at rest repeats no request. */
#include "watch/attempts.h"

Attempt *attempt_for(Table *attempts, const ReportObject *object)
{
    Identity name = object->identity;
    char *key = result_key(name.api_version, name.kind, name.namespace, name.name);
    Attempt *attempt = table_get(attempts, key);
    if (!attempt)
        table_set(attempts, key, attempt = xcalloc(1, sizeof *attempt));
    free(key);
    return attempt;
}

void attempts_clear(Table *attempts)
{
    void **all = table_values(attempts);
    for (size_t i = 0; i < attempts->count; i++) {
        Attempt *attempt = all[i];
        json_decref(attempt->input);
        answer_free(&attempt->answer);
        specdrift_report_free(attempt->before);
        specdrift_report_free(attempt->after);
        free(attempt);
    }
    free(all);
    table_clear(attempts);
}

/* A status write changes no answer, so the status and the bookkeeping that it moves are left out.
 */
static json_t *input_of(const json_t *live, const ReportObject *object)
{
    json_t *body = json_deep_copy(live);
    json_object_del(body, "status");
    json_object_del(dig(body, "metadata"), "resourceVersion");
    json_object_del(dig(body, "metadata"), "managedFields");
    return json_pack("[o?O?]", body, object ? object->patch : NULL);
}

bool has_answer(const Attempt *attempt, const json_t *live, const ReportObject *object)
{
    json_t *input = input_of(live, object);
    bool is_same = json_equal(input, attempt->input);
    json_decref(input);
    return is_same;
}

void keep_answer(Attempt *attempt, const json_t *live, const ReportObject *object, Answer answer)
{
    json_decref(attempt->input);
    answer_free(&attempt->answer);
    attempt->input = input_of(live, object);
    attempt->answer = answer;
    attempt->answered_at = seconds_now();
}
