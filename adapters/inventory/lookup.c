/* Visits objects of any kind in files or in a cluster, for the doctor and health commands. */
#include "inventory/lookup.h"

#include "manifest/manifest.h"

#include <strings.h>

typedef struct {
    Results *results;
    ObjectVisitor visit;
    void *context;
    Table seen; /* Needed because a retried page repeats its objects. */
    bool may_repeat;
} Visit;

static bool visit_raw(const RawObject *raw, void *context, Failure *failure)
{
    Visit *visit = context;
    if (visit->may_repeat) {
        char *key = result_key("", raw->kind, raw->namespace, raw->name);
        bool is_repeat = table_get(&visit->seen, key);
        table_set(&visit->seen, key, visit);
        free(key);
        if (is_repeat)
            return true;
    }
    json_t *object = raw_object_parse(raw, false, failure);
    if (object)
        visit->visit(object, raw, visit->context);
    else
        results_add_error(visit->results, "%s", failure->message);
    json_decref(object);
    return true;
}

static void record_error(const char *message, void *context)
{
    results_add_error(((Visit *)context)->results, "%s", message);
}

void visit_files(Words paths, Results *results, ObjectVisitor visit, void *context)
{
    Visit visiting = {results, visit, context};
    for (size_t i = 0; i < paths.count; i++)
        manifest_read(paths.items[i], &(ManifestReader){visit_raw, record_error, &visiting});
}

static bool is_called(const json_t *resource, const char *word, const char *group)
{
    if (group && !is_in_group(text_at(resource, "apiVersion"), group))
        return false;
    size_t i;
    const json_t *short_name;
    json_array_foreach (json_at(resource, "shortNames"), i, short_name)
        if (equal(json_string_value(short_name), word))
            return true;
    return *word && (strcasecmp(text_at(resource, "kind"), word) == 0 ||
                     strcasecmp(text_at(resource, "plural"), word) == 0);
}

static const json_t *find_resource(const Cluster *cluster, const char *operand)
{
    char *word = xstrndup(operand, strcspn(operand, "/"));
    char *group = strchr(word, '.');
    if (group)
        *group++ = '\0';
    const json_t *found = NULL;
    size_t i;
    const json_t *resource;
    json_array_foreach (cluster->discovery, i, resource)
        found = !found && is_called(resource, word, group) ? resource : found;
    free(word);
    return found;
}

bool visit_cluster(const Cluster *cluster, const char *operand, ObjectVisitor visit, void *context)
{
    const json_t *resource = find_resource(cluster, operand);
    const char *slash = strchr(operand, '/');
    Failure failure;
    if (!resource) {
        results_add_error(cluster->results, "%sthe cluster has no kind \"%.*s\"", cluster->prefix,
                          (int)strcspn(operand, "/"), operand);
        return true;
    }
    Target target = {
        text_at(resource, "apiVersion"),
        text_at(resource, "kind"),
        text_at(resource, "plural"),
        json_is_true(json_at(resource, "namespaced")) ? cluster->selection.namespace : NULL,
        slash ? slash + 1 : NULL,
        slash ? NULL : cluster->selection.selector,
        equal(text_at(resource, "kind"), "Secret"),
    };
    Visit visiting = {cluster->results, visit, context, .may_repeat = true};
    bool by_name = slash && (target.namespace || !json_is_true(json_at(resource, "namespaced")));
    json_t *object = NULL;
    Reply reply = by_name ? client_get(cluster->client, &target, &object, &failure)
                          : client_list(cluster->client, &target,
                                        &(ListHandler){visit_raw, NULL, &visiting}, NULL, &failure);
    if (object)
        visit(object, &(RawObject){.file = ""}, context);
    bool is_missing = slash && (reply == REPLY_NOT_FOUND ||
                                (reply == REPLY_OK && !object && !visiting.seen.count));
    if (reply != REPLY_OK && !is_missing)
        cluster_fail(cluster, &failure);
    json_decref(object);
    table_clear(&visiting.seen);
    return !is_missing;
}
