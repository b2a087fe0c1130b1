/* Holds the safety rules for security contexts, and for the namespaces that a pod shares. */
#include "compare/safety_rules.h"

#define APP_ARMOR "container.apparmor.security.beta.kubernetes.io/"

/* A container's security context overrides the pod's, field by field. */
static const json_t *in_effect(const Review *review, const Place *container, const char *path)
{
    const json_t *own = dig(container->live, path);
    return own ? own : dig(review->pod->live, path);
}

/* The server stores this, but the kubelet does not start the container. */
static void check_root(Review *review, const Place *container)
{
    static const char user[] = "securityContext.runAsUser";
    static const char non_root[] = "securityContext.runAsNonRoot";
    const json_t *id = in_effect(review, container, user);
    if (json_is_true(in_effect(review, container, non_root)) && id && !json_integer_value(id))
        FAULT(review, "the kubelet refuses runAsNonRoot beside runAsUser 0",
              place_below(review, container, user), place_below(review, container, non_root),
              place_below(review, review->pod, user), place_below(review, review->pod, non_root));
}

static void check_privileges(Review *review, const Place *container)
{
    const Place *context = place_below(review, container, "securityContext");
    bool cannot_escalate = json_is_false(dig(context->live, "allowPrivilegeEscalation"));
    if (cannot_escalate && is_true_at(context->live, "privileged"))
        add_conflict(review, "a privileged container must allow privilege escalation", context,
                     "allowPrivilegeEscalation", "privileged");
    if (cannot_escalate && has_text_item(dig(context->live, "capabilities.add"), "CAP_SYS_ADMIN"))
        add_conflict(review, "a container with CAP_SYS_ADMIN must allow privilege escalation",
                     context, "allowPrivilegeEscalation", "capabilities.add");
    if (text_is(context->live, "procMount", "Unmasked") &&
        !json_is_false(dig(review->pod->live, "hostUsers")))
        FAULT(review, "an unmasked /proc needs hostUsers to be false",
              place_below(review, context, "procMount"),
              place_below(review, review->pod, "hostUsers"));
}

/* `owner` is a container, or the pod itself. */
static void check_operating_system(Review *review, const Place *owner)
{
    static const char *const anywhere[] = {"runAsNonRoot", "windowsOptions", NULL};
    const char *system = dig_text(review->pod->live, "os.name");
    const char *key;
    const json_t *unused;
    EACH_FIELD (key, unused, field_of(owner->live, "securityContext"))
        if ((same_text(system, "windows") && !is_one_of(key, anywhere)) ||
            (same_text(system, "linux") && same_text(key, "windowsOptions")))
            FAULT(review, "the pod's operating system does not allow this security setting",
                  place_below(review, place_below(review, owner, "securityContext"), key),
                  place_below(review, review->pod, "os"));
}

static void check_host_namespaces(Review *review)
{
    static const char *const shared[] = {"hostNetwork", "hostPID", "hostIPC"};
    const Place *pod = review->pod;
    for (size_t i = 0; json_is_false(dig(pod->live, "hostUsers")) && i < COUNT_OF(shared); i++)
        if (is_true_at(pod->live, shared[i]))
            add_conflict(review, "a pod with its own users cannot share the host's namespaces", pod,
                         "hostUsers", shared[i]);
    if (is_true_at(pod->live, "hostPID") && is_true_at(pod->live, "shareProcessNamespace"))
        add_conflict(review, "hostPID and shareProcessNamespace exclude each other", pod, "hostPID",
                     "shareProcessNamespace");
    const json_t *sysctl;
    EACH_ITEM (sysctl, dig(pod->live, "securityContext.sysctls"))
        if (is_true_at(pod->live, "hostNetwork") && starts_with(text_at(sysctl, "name"), "net."))
            add_conflict(review, "a pod on the host's network cannot set its sysctls", pod,
                         "hostNetwork", "securityContext.sysctls");
}

static void check_windows_pod(Review *review)
{
    static const char *const linux_only[] = {"hostUsers", "hostPID", "hostIPC",
                                             "shareProcessNamespace", "resources"};
    for (size_t i = 0; i < COUNT_OF(linux_only); i++)
        if (text_is(review->pod->live, "os.name", "windows") &&
            dig(review->pod->live, linux_only[i]))
            add_conflict(review, "a Windows pod cannot have this setting", review->pod, "os",
                         linux_only[i]);
}

static void check_app_armor(Review *review)
{
    const Place *annotations = place_below(review, review->pod->parent, "metadata.annotations");
    const char *key;
    const json_t *unused;
    EACH_FIELD (key, unused, annotations->live) {
        const char *name = starts_with(key, APP_ARMOR) ? key + strlen(APP_ARMOR) : NULL;
        if (name && !entry_named(all_containers(review->pool, review->pod->live), name))
            FAULT(review, "an AppArmor annotation would name a container that the pod lacks",
                  place_of_entry(review, annotations, key),
                  place_of_entry(review, place_below(review, review->pod, "containers"), name),
                  place_of_entry(review, place_below(review, review->pod, "initContainers"), name));
    }
}

void review_pod_security(Review *review)
{
    check_host_namespaces(review);
    check_operating_system(review, review->pod);
    check_windows_pod(review);
    check_app_armor(review);
    for (const Place **each = review->containers; *each; each++) {
        check_root(review, *each);
        check_privileges(review, *each);
        check_operating_system(review, *each);
    }
}
