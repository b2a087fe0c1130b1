/* Tests which resources a watch checks again when an object changes. */
#include "support/testing.h"
#include "watch/workqueue.h"

static Catalog catalog;
static Inventory inventory = {.catalog = &catalog, .context = ""};
static WorkQueue queue;

/* The names of the resources that fall due, each followed by a semicolon. */
static const char *due_after(Stored changed)
{
    workqueue_touch(&queue, &changed);
    WorkItem **due = workqueue_take_due(&queue, 0);
    Buffer names = {0};
    for (WorkItem **each = due; *each; each++)
        buffer_printf(&names, "%s;", (*each)->name);
    free(due);
    return kept_text(buffer_take(&names));
}

static WorkItem *add_resource(Stored resource)
{
    workqueue_touch(&queue, &resource);
    WorkItem **due = workqueue_take_due(&queue, 0);
    WorkItem *item = *due;
    free(due);
    json_t *needs;
    const json_t *whole =
        yaml("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: '%s'}, spec: {}}",
             resource.api_version, resource.kind, resource.name, resource.namespace);
    assert_int_equal(specdrift_needs(&needs, item->operator_->spec, whole, NULL, NULL),
                     SPECDRIFT_OK);
    workqueue_set_needs(&queue, item, kept(needs));
    return item;
}

static Stored devfile(const char *name)
{
    return (Stored){"registry.devfile.io/v1alpha1", "DevfileRegistry", "books", name};
}

static Stored deployment(const char *namespace, const char *name)
{
    return (Stored){"apps/v1", "Deployment", namespace, name};
}

static void only_the_resource_concerned_is_due(void **state)
{
    (void)state;
    add_resource(devfile("a"));
    WorkItem *b = add_resource(devfile("b"));
    assert_string_equal(due_after(devfile("a")), "a;");
    assert_string_equal(due_after(deployment("books", "b-devfile-registry")), "b;");
    assert_string_equal(due_after(deployment("films", "b-devfile-registry")), "");

    Stored left_over = deployment("books", "old");
    assert_string_equal(due_after(left_over), "");
    left_over.owners = &(OwnerReference){.kind = "DevfileRegistry", .name = "a"};
    left_over.owner_count = 1;
    assert_string_equal(due_after(left_over), "a;");

    workqueue_forget(&queue, b);
    assert_string_equal(due_after(deployment("books", "b-devfile-registry")), "");
}

static void an_input_outside_any_namespace_counts(void **state)
{
    (void)state;
    add_resource((Stored){"imageregistry.operator.openshift.io/v1", "Config", "", "cluster"});
    assert_string_equal(due_after((Stored){"v1", "Node", "", "worker"}), "cluster;");
    assert_string_equal(due_after((Stored){"config.openshift.io/v1", "Proxy", "", "cluster"}),
                        "cluster;");
    assert_string_equal(due_after((Stored){"v1", "Namespace", "", "openshift-image-registry"}),
                        "cluster;");
    assert_string_equal(due_after((Stored){"v1", "Namespace", "", "books"}), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(only_the_resource_concerned_is_due),
        TEST(an_input_outside_any_namespace_counts),
    };
    queue.inventory = &inventory;
    int failures =
        !catalog_add_built_in(&catalog, &(Failure){0}) || cmocka_run_group_tests(tests, NULL, NULL);
    workqueue_free(&queue);
    catalog_free(&catalog);
    return failures;
}
