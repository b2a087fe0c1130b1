/* Checks that a document is a CRD, and collects each version's schema and subresources. */
#include "crd/crd.h"

#include "base/document.h"

enum { MAX_VERSIONS = 1000 };

static void require_definition(Part root)
{
    static const char *const api_versions[] = {"apiextensions.k8s.io/v1",
                                               "apiextensions.k8s.io/v1beta1", NULL};
    const char *kind = part_required_text(root, "kind");
    if (!same_text(kind, "CustomResourceDefinition"))
        part_fail(part_field(root, "kind"), "expected CustomResourceDefinition, found %s", kind);
    const char *api_version = part_required_text(root, "apiVersion");
    if (!is_one_of(api_version, api_versions))
        part_fail(part_field(root, "apiVersion"), "expected %s or v1beta1, found %s",
                  api_versions[0], api_version);
}

/* The depth is limited once here, so the code that recurses over a schema need not check it. */
static void require_shallow(Part schema, const json_t *json, int depth)
{
    const char *key;
    const json_t *child;
    if (depth > MAX_NESTING)
        part_fail(schema, "it is nested more than %d levels deep", MAX_NESTING);
    json_object_foreach ((json_t *)json, key, child)
        require_shallow(schema, child, depth + 1);
    EACH_ITEM (child, json)
        require_shallow(schema, child, depth + 1);
}

/* In v1beta1 a setting is made either once in the spec or on each version, never both ways. */
static Part setting(Part spec, const char *shared_key, Part version, const char *own_key)
{
    const json_t *entry;
    EACH_ITEM (entry, field_of(spec.json, "versions"))
        if (field_of(entry, own_key))
            return part_as_map(part_field(version, own_key));
    return part_as_map(part_field(spec, shared_key));
}

static void read_settings(CrdVersion *version, Part spec, Part entry, bool legacy)
{
    Part subresources = legacy ? setting(spec, "subresources", entry, "subresources")
                               : part_as_map(part_field(entry, "subresources"));
    Part holder = legacy ? setting(spec, "validation", entry, "schema")
                         : part_as_map(part_field(entry, "schema"));
    Part schema = part_as_map(part_field(holder, "openAPIV3Schema"));
    require_shallow(schema, schema.json, 0);
    bool prunes = !part_flag(part_field(spec, "preserveUnknownFields"), legacy);
    version->subresources = subresources.json;
    version->subresources_pointer = subresources.pointer;
    version->has_status_subresource = part_as_map(part_field(subresources, "status")).json != NULL;
    version->schema = schema.json;
    version->schema_pointer = schema.pointer;
    version->lacks_schema = prunes && !schema.json;
    version->node = prunes && schema.json ? schema_root(schema.json) : schema_anything();
}

static void read_versions(Crd *crd, Part spec, bool legacy)
{
    Part list = part_as_list(part_required(spec, "versions"));
    crd->count = json_array_size(list.json);
    if (crd->count > MAX_VERSIONS)
        part_fail(list, "there are more than %d", MAX_VERSIONS);
    crd->versions = NEW_ARRAY(spec.pool, CrdVersion, crd->count);
    size_t stored = 0;
    for (size_t i = 0; i < crd->count; i++) {
        Part entry = part_item(list, i);
        CrdVersion *version = &crd->versions[i];
        version->name = part_required_text(entry, "name");
        version->served = part_flag(part_field(entry, "served"), false);
        version->pointer = entry.pointer;
        read_settings(version, spec, entry, legacy);
        if (part_flag(part_field(entry, "storage"), false)) {
            crd->storage = version;
            stored++;
        }
    }
    if (stored != 1)
        part_fail(list, "exactly one must have \"storage: true\", and %zu do", stored);
}

static void read_lone_version(Crd *crd, Part spec)
{
    CrdVersion *version = NEW(spec.pool, CrdVersion);
    version->name = part_required_text(spec, "version");
    version->served = true;
    read_settings(version, spec, spec, true);
    crd->storage = crd->versions = version;
    crd->count = 1;
}

Crd crd_read(Pool *pool, const json_t *json, const char *title)
{
    Part root = part_root(pool, json, title);
    require_definition(root);
    bool legacy = same_text(dig_text(json, "apiVersion"), "apiextensions.k8s.io/v1beta1");
    Part spec = part_required(root, "spec");
    Crd crd = {.name = part_required_text(part_required(root, "metadata"), "name")};
    crd.group = part_required_text(spec, "group");
    crd.kind = part_required_text(part_required(spec, "names"), "kind");
    crd.converts_by_webhook = same_text(dig_text(spec.json, "conversion.strategy"), "Webhook");
    if (legacy && json_array_size(part_as_list(part_field(spec, "versions")).json) == 0)
        read_lone_version(&crd, spec);
    else
        read_versions(&crd, spec, legacy);
    return crd;
}

const CrdVersion *crd_version(const Crd *crd, const char *name)
{
    for (size_t i = 0; i < crd->count; i++)
        if (same_text(crd->versions[i].name, name))
            return &crd->versions[i];
    return NULL;
}

bool crd_needs_webhook(const Crd *crd, const CrdVersion *version)
{
    return crd->converts_by_webhook && version != crd->storage;
}
