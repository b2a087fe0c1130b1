/* Finds the custom kinds that own workloads and have no spec, by the workloads' owner references.
 */
#include "audit/unaudited.h"

#include "audit/operator_search.h"
#include "catalog/recordings.h"
#include "inventory/scopes.h"
#include "kinds/shape.h"
#include "report/kubectl.h"

/* With more kinds than this, listing all workloads is cheaper than asking where each kind is used.
 */
enum { MOST_KINDS_TO_LOCATE = 32 };

typedef struct {
    const Cluster *cluster;
    json_t *kinds;     /* The entries of the discovery that could be such kinds. */
    Scopes scopes;     /* Where their workloads can be. */
    json_t *workloads; /* For each of `kinds`, a set. A page that is retried repeats objects. */
} Search;

/* The position in `kinds`, or SIZE_MAX. A kind is the same in each of its versions. */
static size_t position_of(const json_t *kinds, const json_t *wanted)
{
    const char *api_version = text_at(wanted, "apiVersion");
    size_t i;
    const json_t *kind;
    json_array_foreach (kinds, i, kind)
        if (same_text(text_at(kind, "kind"), text_at(wanted, "kind")) &&
            strncmp(text_at(kind, "apiVersion"), api_version, strcspn(api_version, "/") + 1) == 0)
            return i;
    return SIZE_MAX;
}

static void add_kinds_without_spec(Search *search)
{
    json_t *served;
    EACH_ITEM (served, search->cluster->discovery) {
        Identity name = name_in(served);
        if (!*name.kind || !is_custom_group(name.api_version) ||
            catalog_find(search->cluster->inventory.catalog, name.api_version, name.kind) ||
            position_of(search->kinds, served) != SIZE_MAX)
            continue;
        json_array_append(search->kinds, served);
        json_array_append_new(search->workloads, json_object());
    }
}

static bool add_namespace(const RawObject *resource, void *context, Failure *failure)
{
    Scopes *scopes = context;
    scopes_add(scopes, resource->namespace, "");
    return !scopes_cover_all(scopes) || failed(failure, "the rest of the list is not needed");
}

/* An owner is in the namespace of what it owns, unless it is cluster-scoped. */
static void find_namespaces(Search *search)
{
    const char *selected = search->cluster->selection.namespace;
    if (selected || json_array_size(search->kinds) > MOST_KINDS_TO_LOCATE) {
        scopes_add(&search->scopes, selected ? selected : "", "");
        return;
    }
    const json_t *kind;
    EACH_ITEM (kind, search->kinds) {
        Target target = {text_at(kind, "apiVersion"), text_at(kind, "kind"),
                         text_at(kind, "plural"), .metadata_only = true};
        Failure ignored;
        if (!scopes_cover_all(&search->scopes) &&
            client_list(search->cluster->client, &target,
                        &(ListHandler){add_namespace, NULL, &search->scopes}, NULL,
                        &ignored) != REPLY_OK)
            scopes_add(&search->scopes, "", "");
    }
}

static bool add_workload(const RawObject *workload, void *context, Failure *failure)
{
    const Search *search = context;
    if (!workload->owner_count ||
        has_word(search->cluster->selection.excluded_namespaces, workload->namespace))
        return true;
    json_t *parsed = raw_object_parse(workload, false, failure);
    const json_t *owner;
    EACH_ITEM (owner, dig(parsed, "metadata.ownerReferences"))
        json_object_set_new(json_array_get(search->workloads, position_of(search->kinds, owner)),
                            workload->uid, json_true());
    json_decref(parsed);
    return true;
}

static void list_workloads(Search *search, const char *kind)
{
    Target target = {"apps/v1", kind, .namespace = "any", .metadata_only = true};
    Failure ignored;
    if (cluster_resolve(search->cluster, &target, &ignored) == KIND_SERVED)
        scopes_list(&search->scopes, search->cluster->client, target,
                    &(ListHandler){add_workload, NULL, search}, &ignored);
}

/* The caller frees the command. Its words in capitals are for the user to fill in. */
static char *command_to_cover(const Cluster *cluster, const json_t *kind)
{
    char *command = NULL;
    size_t length;
    FILE *out = must(open_memstream(&command, &length));
    fputs("specdrift audit", out);
    if (cluster->selection.namespace)
        put_argument(out, "-n ", cluster->selection.namespace);
    else
        fputs(" -A", out);
    if (*cluster->prefix)
        put_argument(out, "--context ", cluster->inventory.context);
    char *found = find_operator_of(cluster, kind);
    put_argument(out, "--operator ", found ? found : "NAMESPACE/DEPLOYMENT");
    free(found);
    fclose(out);
    return command;
}

static void report_kind(const Cluster *cluster, const json_t *kind, size_t workloads)
{
    char *command = command_to_cover(cluster, kind);
    json_t *entry = json_pack("{s:O, s:O, s:I, s:o}", "apiVersion", dig(kind, "apiVersion"), "kind",
                              dig(kind, "kind"), "workloads", (json_int_t)workloads, "command",
                              json_of_text(command));
    if (*cluster->inventory.context)
        json_object_set_new(entry, "context", json_of_text(cluster->inventory.context));
    json_array_append_new(cluster->results->unaudited, entry);
    free(command);
}

void find_unaudited_kinds(const Cluster *cluster)
{
    static const char *const workload_kinds[] = {"Deployment", "StatefulSet", "DaemonSet"};
    /* A user who picks resources by name or label does not expect the others to be covered. */
    if (cluster->selection.names.count || cluster->selection.selector)
        return;
    Search search = {cluster, json_array(), .workloads = json_array()};
    add_kinds_without_spec(&search);
    if (json_array_size(search.kinds))
        find_namespaces(&search);
    for (size_t i = 0; i < COUNT_OF(workload_kinds); i++)
        list_workloads(&search, workload_kinds[i]);
    size_t i;
    const json_t *workloads;
    json_array_foreach (search.workloads, i, workloads)
        if (json_object_size(workloads) &&
            !is_kind_recorded(cluster->inventory.catalog,
                              text_at(json_array_get(search.kinds, i), "kind")))
            report_kind(cluster, json_array_get(search.kinds, i), json_object_size(workloads));
    json_decref(search.kinds);
    json_decref(search.workloads);
    scopes_free(&search.scopes);
}
