/* Reads edited resources, checks their fields, and lays them over the live ones. */
#include "plan/internal.h"

#include "inventory/files.h"

typedef struct {
    Source *source;
    const Recorder *recorder;
    json_t *crds;
} Reading;

static bool is_resource(const Reading *reading, const Stored *object)
{
    if (!reading->recorder)
        return catalog_find(reading->source->cluster.inventory.catalog, object->api_version,
                            object->kind);
    const json_t *kind;
    EACH_ITEM (kind, reading->recorder->kinds)
        if (equal(text_at(kind, "kind"), object->kind))
            return true;
    return false;
}

static void add_crds_in(json_t *crds, const Store *store)
{
    Matches found = {0};
    store_select(store, (ObjectName){"apiextensions.k8s.io/v1", "CustomResourceDefinition"},
                 &found);
    for (size_t i = 0; i < found.count; i++)
        json_array_append_new(crds, store_parse(found.items[i], false, &(Failure){0}));
    free(found.items);
}

static const json_t *find_crd(const Reading *reading, const json_t *resource)
{
    const Source *source = reading->source;
    Target kind = {name_of(resource).api_version, name_of(resource).kind};
    Failure ignored;
    if (!crd_for(reading->crds, resource) && source->is_cluster &&
        cluster_resolve(&source->cluster, &kind, &ignored) == KIND_SERVED) {
        char *name =
            xprintf("%s.%.*s", kind.plural, (int)strcspn(kind.api_version, "/"), kind.api_version);
        ObjectName crd = {"apiextensions.k8s.io/v1", "CustomResourceDefinition", "", name};
        json_array_append_new(reading->crds, source_get(source, crd, &ignored));
        free(name);
    }
    return crd_for(reading->crds, resource);
}

/* A file from git often names no namespace. Among files, that of the live resource will do. */
static void set_namespace(const Source *source, json_t *resource)
{
    ObjectName name = name_of(resource);
    const Operator *operator_ =
        catalog_find(source->cluster.inventory.catalog, name.api_version, name.kind);
    const char *namespace = source->cluster.selection.namespace;
    if (*name.namespace || (operator_ && *operator_->objects_in))
        return;
    Matches found = {0};
    name.namespace = NULL;
    store_select(source->cluster.inventory.store, name, &found);
    const char *usual =
        found.count == 1 && *found.items[0]->namespace ? found.items[0]->namespace : "default";
    json_object_set_new(json_at(resource, "metadata"), "namespace",
                        json_of_text(namespace ? namespace : usual));
    free(found.items);
}

static json_t *edit_of(const Reading *reading, const json_t *edited, const Stored *origin)
{
    Source *source = reading->source;
    ObjectName name = name_of(edited);
    source_read(source, name.api_version, name.kind, READ_REQUIRED);
    source_read(source, "apps/v1", "Deployment", 0);
    if (cluster_is_unreadable(&source->cluster, name.kind))
        return NULL;
    json_t *live = source_find(source, name), *owned = source_owned_by(source, edited);
    json_t *overlaid = overlay_edit(edited, live, owned);
    if (*name.namespace)
        json_object_set(json_at(overlaid, "metadata"), "namespace",
                        json_at(edited, "metadata.namespace"));
    const Operator *operator_ =
        catalog_find(source->cluster.inventory.catalog, name.api_version, name.kind);
    json_t *stored =
        resource_as_stored(&(EditCheck){edited, origin, overlaid, live, find_crd(reading, edited),
                                        operator_, source->cluster.results});
    json_decref(overlaid);
    json_decref(owned);
    json_decref(live);
    return stored;
}

json_t *read_edits(Words paths, Source *source, const Recorder *recorder)
{
    Results *results = source->cluster.results;
    Store *files = load_files(paths, results);
    Reading reading = {source, recorder, json_array()};
    json_array_extend(reading.crds,
                      recorder ? recorder->crds : source->cluster.inventory.catalog->crds);
    add_crds_in(reading.crds, files);
    add_crds_in(reading.crds, source->cluster.inventory.store);
    Matches all = {0};
    store_select(files, (ObjectName){0}, &all);
    json_t **edited = xcalloc(all.count, sizeof *edited), *edits = json_array();
    for (size_t i = 0; i < all.count; i++) {
        Failure failure;
        if (!is_resource(&reading, all.items[i]))
            continue;
        if (!(edited[i] = store_parse(all.items[i], false, &failure))) {
            results_add_error(results, "%s", failure.message);
            continue;
        }
        set_namespace(source, edited[i]);
        source_add_namespace(source, name_of(edited[i]).namespace);
    }
    for (size_t i = 0; i < all.count; i++) {
        if (edited[i])
            json_array_append_new(edits, edit_of(&reading, edited[i], all.items[i]));
        json_decref(edited[i]);
    }
    if (!json_array_size(edits) && !json_array_size(results->errors))
        results_add_error(results, "the files hold no resource %s",
                          recorder ? "of the operator's kinds"
                                   : "that a spec is for; add one with --spec, or the operator "
                                     "with -- COMMAND");
    free(edited);
    free(all.items);
    json_decref(reading.crds);
    store_free(files);
    return edits;
}
