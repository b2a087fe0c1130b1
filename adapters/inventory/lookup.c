/* Visits objects of any kind in files or in a cluster, for the doctor and health commands. */
#include "inventory/lookup.h"

#include "inventory/files.h"
#include "manifest/manifest.h"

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

/* An object with no name is visited too, since neither doctor nor health matches it with another.
 */
static void pass_over(const char *message, const RawObject *object, void *context)
{
    if (object)
        visit_raw(object, context, &(Failure){""});
    else
        name_passed_over(((const Visit *)context)->results, message);
}

void visit_files(Words paths, Results *results, ObjectVisitor visit, void *context)
{
    Visit visiting = {results, visit, context};
    for (size_t i = 0; i < paths.count; i++)
        manifest_read(paths.items[i],
                      &(ManifestReader){visit_raw, record_error, &visiting, pass_over});
}

bool visit_cluster(const Cluster *cluster, const char *operand, ObjectVisitor visit, void *context)
{
    const json_t *resource = served_kind_named(cluster->discovery, operand);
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
        json_is_true(dig(resource, "namespaced")) ? cluster->selection.namespace : NULL,
        slash ? slash + 1 : NULL,
        slash ? NULL : cluster->selection.selector,
        same_text(text_at(resource, "kind"), "Secret"),
    };
    Visit visiting = {cluster->results, visit, context, .may_repeat = true};
    bool by_name = slash && (target.namespace || !json_is_true(dig(resource, "namespaced")));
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
