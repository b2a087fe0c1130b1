/* Does to an operator what it should get over. */
#include "sandbox/disturbances.h"

#include "sandbox/internal.h"
#include "sandbox/rollouts.h"

void trial_kill_operator(Trial *trial)
{
    process_kill(&trial->process);
}

void trial_interrupt_writes(Trial *trial, Interruption interruption, const json_t *writes)
{
    write_log_arm(journal_write_log(trial->journal), interruption, writes);
}

size_t trial_interruptions(Trial *trial)
{
    return write_log_interruptions(journal_write_log(trial->journal));
}

bool trial_delete(Trial *trial, const char *kind, const char *name)
{
    json_t *entries = journal_objects(trial->journal), *entry;
    bool is_deleted = false;
    EACH_ITEM (entry, entries)
        if (same_text(text_at(entry, "object.kind"), kind) &&
            same_text(text_at(entry, "object.metadata.name"), name))
            is_deleted |= delete_entry(trial, entry);
    json_decref(entries);
    return is_deleted;
}

void trial_limit_nodes(Trial *trial)
{
    json_t *entries = journal_objects(trial->journal), *met_demands = json_array(), *entry;
    EACH_ITEM (entry, entries)
        json_array_append_new(met_demands, demands_on_node(dig(entry, "object")));
    journal_limit_nodes(trial->journal, met_demands);
    json_decref(entries);
}

json_t *trial_stuck_rollouts(Trial *trial)
{
    json_t *entries = journal_objects(trial->journal), *stuck = json_array(), *entry;
    EACH_ITEM (entry, entries) {
        const json_t *workload = dig(entry, "object");
        char *pod = pending_pod_of(workload, dig(entry, "rollout"));
        if (pod)
            json_array_append_new(stuck,
                                  json_pack("{ssssss}", "kind", text_at(workload, "kind"), "name",
                                            text_at(workload, "metadata.name"), "pod", pod));
        free(pod);
    }
    json_decref(entries);
    return stuck;
}
