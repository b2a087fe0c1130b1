/* Audits the resources and CRDs that were loaded from files. */
#include "audit/files.h"

#include "inventory/files.h"
#include "store/read_hook.h"

static void inspect_crds_in_files(const Inventory *inventory, Results *results)
{
    Matches crds = {0};
    store_select(inventory->store,
                 (Identity){"apiextensions.k8s.io/v1", "CustomResourceDefinition"}, &crds);
    for (size_t i = 0; i < crds.count; i++) {
        json_t *crd = store_peek(crds.items[i]);
        char *api_version = xprintf("%s/", text_at(crd, "spec.group"));
        const Operator *operator_ =
            catalog_find(inventory->catalog, api_version, text_at(crd, "spec.names.kind"));
        if (operator_) {
            store_count_as_read(crds.items[i]);
            inspect_crd(operator_, crd, "", results);
        }
        free(api_version);
        json_decref(crd);
    }
    free(crds.items);
}

void audit_files(const Inventory *inventory, const Selection *selection, Results *results)
{
    Matches resources = resources_in_files(inventory, selection, results);
    inspect_all(inventory, resources, results);
    inspect_crds_in_files(inventory, results);
    free(resources.items);
}
