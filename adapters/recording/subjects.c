/* Keeps the resources of a run that has no spec, and tells why one has no recording. */
#include "recording/subjects.h"

#include "cluster/encoding.h"
#include "support/terminal.h"

enum { LOG_LINES = 10, WIDEST_LOG_LINE = 300 };

/* As with a spec: the one that -n names, or else that of its objects. */
static const char *namespace_for(const Source *source, ObjectName resource)
{
    if (source->cluster.selection.namespace)
        return source->cluster.selection.namespace;
    Matches found = {0};
    const char *theirs = "default";
    store_owned_by(source->cluster.inventory.store, resource.kind, NULL, resource.name, &found);
    for (size_t i = 0; i < found.count; i++)
        theirs = *found.items[i]->namespace ? found.items[i]->namespace : theirs;
    free(found.items);
    return theirs;
}

Subjects subjects_of(Source *source, const json_t *resources)
{
    Subjects subjects = {0};
    size_t i;
    json_t *resource;
    json_array_foreach (resources, i, resource) {
        /* One that a server has stored without a namespace is cluster-scoped. */
        if (!*name_of(resource).namespace && !json_at(resource, "metadata.uid"))
            json_object_set_new(json_at(resource, "metadata"), "namespace",
                                json_of_text(namespace_for(source, name_of(resource))));
        source_add_namespace(source, name_of(resource).namespace);
        *APPEND(subjects.items, subjects.count) = (Subject){json_incref(resource)};
    }
    return subjects;
}

void subjects_free(Subjects *subjects)
{
    for (size_t i = 0; i < subjects->count; i++) {
        Subject *subject = &subjects->items[i];
        json_decref(subject->resource);
        json_decref(subject->inputs);
        json_decref(subject->lacked);
        json_decref(subject->recording);
        json_decref(subject->masked);
        free(subject->reason);
        free(subject->log);
    }
    free(subjects->items);
}

void subject_give_up(Subject *subject, const char *verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    free(subject->reason);
    subject->verdict = verdict;
    subject->reason = xvprintf(format, arguments);
    va_end(arguments);
}

json_t *subject_entry(const Subject *subject)
{
    ObjectName name = name_of(subject->resource);
    json_t *notes = equal(subject->verdict, "unchecked")
                        ? json_pack("[{ssssso}]", "type", "unchecked", "path", "", "message",
                                    json_of_text(subject->reason))
                        : json_array();
    return json_pack("{sssssssssssosbsos[]}", "apiVersion", name.api_version, "kind", name.kind,
                     "namespace", name.namespace, "name", name.name, "verdict", subject->verdict,
                     "reason", json_of_text(subject->reason), "needsUpdating", false, "notes",
                     notes, "objects");
}

static const char *last_lines(const char *log)
{
    const char *start = log + strlen(log);
    for (size_t lines = 0; start > log; start--)
        if (start[-1] == '\n' && lines++ == LOG_LINES)
            break;
    return start;
}

void subject_complain(const Subject *subject, bool shows_log)
{
    ObjectName name = name_of(subject->resource);
    const char *log = shows_log && subject->log ? last_lines(subject->log) : "";
    complain("%s %s/%s: %s%s", name.kind, name.namespace, name.name, subject->reason,
             *log ? ". The log ends:" : "");
    while (*log) {
        size_t length = strcspn(log, "\n");
        char *line = xstrndup(log, length < WIDEST_LOG_LINE ? length : WIDEST_LOG_LINE);
        make_printable(line);
        put_line(stderr, "  %s", line);
        free(line);
        log += length + (log[length] != '\0');
    }
}
