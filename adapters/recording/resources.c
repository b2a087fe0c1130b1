/* Keeps the resources of a run that has no spec, and tells why one has no recording. */
#include "recording/resources.h"

#include "cluster/encoding.h"
#include "sandbox/logs.h"
#include "support/terminal.h"

enum { SHOWN_LINES = 5 };

RecordedResources recorded_resources_of(LiveStore *live, const json_t *resources)
{
    RecordedResources selected = {0};
    json_t *resource;
    EACH_ITEM (resource, resources) {
        /* One that a server has stored without a namespace is cluster-scoped. */
        if (!*name_of(resource).namespace && !dig(resource, "metadata.uid"))
            json_object_set_new(
                dig(resource, "metadata"), "namespace",
                json_of_text(namespace_for(&live->cluster.inventory, name_of(resource))));
        live_add_namespace(live, name_of(resource).namespace);
        *APPEND(selected.items, selected.count) = (RecordedResource){
            json_incref(resource), json_array(), json_array(), json_array(), json_array(),
            json_array(),          json_array(), json_array(), json_array()};
    }
    return selected;
}

void recorded_resources_free(RecordedResources *selected)
{
    for (size_t i = 0; i < selected->count; i++) {
        RecordedResource *recorded = &selected->items[i];
        json_t *owned[] = {recorded->resource, recorded->inputs,   recorded->outside,
                           recorded->cached,   recorded->secrets,  recorded->lacked,
                           recorded->unread,   recorded->expected, recorded->recording,
                           recorded->masked,   recorded->sought,   recorded->shared};
        for (size_t j = 0; j < COUNT_OF(owned); j++)
            json_decref(owned[j]);
        free(recorded->reason);
        free(recorded->log);
    }
    free(selected->items);
}

void leave_unrecorded(RecordedResource *recorded, Verdict verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    free(recorded->reason);
    recorded->verdict = verdict;
    recorded->reason = xvprintf(format, arguments);
    va_end(arguments);
}

/* A panic needs its stack, and of any other log a few lines will do. */
static char *end_of(char *excerpt)
{
    char *start = excerpt + strlen(excerpt);
    for (int lines = 0; start > excerpt && (start[-1] != '\n' || lines++ < SHOWN_LINES);)
        start--;
    return shows_panic(excerpt) ? excerpt : start;
}

void complain_of_unrecorded(const RecordedResource *recorded, bool shows_log)
{
    Identity name = name_of(recorded->resource);
    char *excerpt = log_excerpt(shows_log && recorded->log ? recorded->log : ""), *rest;
    complain("%s %s%s%s: %s%s", name.kind, name.namespace, *name.namespace ? "/" : "", name.name,
             recorded->reason, *excerpt ? ". The log ends:" : "");
    for (char *line = strtok_r(end_of(excerpt), "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        make_printable(line);
        put_line(stderr, "  %s", line);
    }
    free(excerpt);
}
