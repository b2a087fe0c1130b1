/* Visits the drifted resources of a finished audit, and reads them again. */
#include "fix/drifted.h"

void update_drifted(Results *results, void (*update)(json_t *entry, void *context), void *context)
{
    const Result **list = results_list(results);
    for (const Result **result = list; *result; result++) {
        if (!(*result)->counts.drifted)
            continue;
        json_t *entry = result_entry(*result);
        update(entry, context);
        results_put(results, entry);
        json_decref(entry);
    }
    free(list);
}

Inspection inspect_afresh(Cluster *cluster, const json_t *entry, Failure *failure)
{
    const Stored *resource = NULL;
    ObjectName name = name_in(entry);
    if (!cluster_refresh(cluster, name, &resource, failure)) {
        cluster_fail(cluster, failure);
        return (Inspection){0};
    }
    Stored gone = {name.api_version, name.kind, name.namespace, name.name};
    Inspection inspection =
        resource ? cluster_inspect(cluster, resource)
                 : (Inspection){.entry = entry_with_verdict(&gone, "skipped",
                                                            "the resource has been deleted")};
    failed(failure, "%s", text_at(inspection.entry, "reason"));
    return inspection;
}

const json_t *report_of(const Inspection *inspection)
{
    return inspection->report ? specdrift_report_json(inspection->report) : NULL;
}
