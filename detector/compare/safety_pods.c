/* Holds the safety rules for a pod's containers: their names, ports, probes and resources. */
#include "compare/equality.h"
#include "compare/safety_rules.h"

/* Remembers which place has a value that must be unique. */
typedef struct {
    json_t *positions;
    const Place **places;
    size_t count;
} Holders;

/* Gives the place that had this value before; NULL for the first to have it. */
static const Place *earlier_holder(Pool *pool, Holders *holders, const char *value,
                                   const Place *place)
{
    const json_t *position = field_of(holders->positions, value);
    if (position && holders->places)
        return holders->places[json_integer_value(position)];
    put(pool, holders->positions, value, new_integer(pool, (int64_t)holders->count));
    *PUSH(pool, holders->places, holders->count) = place;
    return NULL;
}

static void check_container_names(Review *review)
{
    if (!json_array_size(field_of(review->pod->live, "containers")))
        FAULT(review, "the pod would have no container",
              place_below(review, review->pod, "containers"));
    Holders holders = {new_object(review->pool)};
    for (const Place **each = review->containers; *each; each++) {
        const Place *name = place_below(review, *each, "name");
        const Place *other =
            (*each)->key ? earlier_holder(review->pool, &holders, (*each)->key, name) : NULL;
        if (other)
            FAULT(review, "a container and an init container would share a name", name, other);
    }
}

static const char *port_address(Pool *pool, const json_t *port, const char *field)
{
    const char *protocol = dig_text(port, "protocol");
    return format_text(pool, "%lld/%s", (long long)json_integer_value(field_of(port, field)),
                       protocol ? protocol : "TCP");
}

static void check_port_names(Review *review, const Place *container)
{
    Holders holders = {new_object(review->pool)};
    for (const Place **port = entries_below(review, container, "ports"); *port; port++) {
        const char *text = text_at((*port)->live, "name");
        const Place *name = place_below(review, *port, "name");
        const Place *other = *text ? earlier_holder(review->pool, &holders, text, name) : NULL;
        if (other)
            FAULT(review, "two ports would share a name", name, other);
    }
}

static void check_host_port(Review *review, const Place *port, Holders *holders)
{
    const Place *host_port = place_below(review, port, "hostPort");
    if (!json_integer_value(host_port->live))
        return;
    if (is_true_at(review->pod->live, "hostNetwork") &&
        !same_json(host_port->live, field_of(port->live, "containerPort")))
        FAULT(review, "with hostNetwork, a hostPort must equal its containerPort", host_port,
              place_below(review, review->pod, "hostNetwork"));
    const char *address = format_text(review->pool, "%s %s", text_at(port->live, "hostIP"),
                                      port_address(review->pool, port->live, "hostPort"));
    const Place *other = earlier_holder(review->pool, holders, address, port);
    if (other)
        FAULT(review, "two ports would share a hostPort", port, other);
}

/* Init containers run one at a time, so they may use the ports of the others. */
static void check_host_ports(Review *review)
{
    Holders shared = {new_object(review->pool)};
    for (const Place **each = review->containers; *each; each++) {
        Holders own = {new_object(review->pool)};
        for (const Place **port = entries_below(review, *each, "ports"); *port; port++)
            check_host_port(review, *port, is_init_container(*each) ? &own : &shared);
    }
}

static bool keeps_running(const Place *container)
{
    return !is_init_container(container) || text_is(container->live, "restartPolicy", "Always");
}

/*
 * The server allows two containers to list one port, but only one can listen on it. Where the
 * desired object has both, it presumably knows better.
 */
static void check_listeners(Review *review)
{
    Holders holders = {new_object(review->pool)};
    for (const Place **each = review->containers; *each; each++)
        for (const Place **port = entries_below(review, *each, "ports"); *port; port++) {
            const char *address = port_address(review->pool, (*port)->live, "containerPort");
            const Place *number = place_below(review, *port, "containerPort");
            const Place *other = keeps_running(*each)
                                     ? earlier_holder(review->pool, &holders, address, number)
                                     : NULL;
            const Place *rival = other ? other->parent->parent->parent : *each;
            if (rival != *each && !(desires_entry(rival->parent, rival->key) &&
                                    desires_entry((*each)->parent, (*each)->key)))
                FAULT(review, "two containers would listen on one port", number, other);
        }
}

static void check_handler(Review *review, const Place *container, const Place *handler)
{
    static const char *const actions[] = {"httpGet", "tcpSocket", "exec", "grpc", "sleep"};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        const Place *action = place_below(review, handler, actions[i]);
        const json_t *port = field_of(action->live, "port");
        count += action->live != NULL;
        /* The kubelet also takes a number that is written as a string. */
        if (json_is_string(port) && !declares_port(container->live, port) &&
            json_string_value(port)[strspn(json_string_value(port), "0123456789")])
            FAULT(review, "a probe or a hook would name a port that its container lacks",
                  place_below(review, action, "port"), place_below(review, container, "ports"));
    }
    if (count != 1)
        FAULT(review, "a probe or a hook must have exactly one action", handler);
    if (!keeps_running(container))
        FAULT(review, "an init container can have probes and hooks only if it keeps running",
              handler, place_below(review, container, "restartPolicy"));
}

static void check_handlers(Review *review, const Place *container)
{
    static const char *const handlers[] = {"livenessProbe", "readinessProbe", "startupProbe",
                                           "lifecycle.postStart", "lifecycle.preStop"};
    for (size_t i = 0; i < COUNT_OF(handlers); i++)
        if (dig(container->live, handlers[i]))
            check_handler(review, container, place_below(review, container, handlers[i]));
}

static void check_env(Review *review, const Place *container)
{
    const json_t *variable;
    EACH_ITEM (variable, field_of(container->live, "env")) {
        const json_t *source = field_of(variable, "valueFrom");
        if (source && (*text_at(variable, "value") || json_object_size(source) != 1))
            FAULT(review, "an env var must have exactly one source",
                  place_of_entry(review, place_below(review, container, "env"),
                                 dig_text(variable, "name")));
    }
}

static const Place *amount_at(const Review *review, const Place *owner, const char *side,
                              const char *resource)
{
    Place *amount = NEW(review->pool, Place);
    *amount = place_at_key(place_below(review, owner, side), resource);
    return amount;
}

static bool exceeds(Pool *pool, const Place *a, const Place *b)
{
    Quantity first;
    Quantity second;
    return quantity_of(pool, value_from_json(pool, a->live, NULL), &first) &&
           quantity_of(pool, value_from_json(pool, b->live, NULL), &second) && first > second;
}

/* `owner` is a container, or the pod itself. */
static void check_requests(Review *review, const Place *owner)
{
    const char *name;
    const json_t *unused;
    EACH_FIELD (name, unused, dig(owner->live, "resources.requests")) {
        const Place *request = amount_at(review, owner, "resources.requests", name);
        const Place *limit = amount_at(review, owner, "resources.limits", name);
        bool is_exclusive = starts_with(name, "hugepages-") ||
                            (strchr(name, '/') && !strstr(name, "kubernetes.io/"));
        if (exceeds(review->pool, request, limit))
            FAULT(review, "a request would exceed its limit", request, limit);
        else if (is_exclusive && (!limit->live || exceeds(review->pool, limit, request)))
            FAULT(review, "a request for this resource must equal its limit", request, limit);
    }
}

static void check_share_of_pod(Review *review, const Place *container, const char *side)
{
    const char *name;
    const json_t *unused;
    EACH_FIELD (name, unused, dig(review->pod->live, side)) {
        const Place *own = amount_at(review, container, side, name);
        const Place *of_pod = amount_at(review, review->pod, side, name);
        if (exceeds(review->pool, own, of_pod))
            FAULT(review, "a container's resources would exceed the pod's", own, of_pod);
    }
}

static void check_resources(Review *review, const Place *container)
{
    check_requests(review, container);
    check_share_of_pod(review, container, "resources.requests");
    check_share_of_pod(review, container, "resources.limits");
    const json_t *claim;
    EACH_ITEM (claim, dig(container->live, "resources.claims"))
        if (!entry_named(field_of(review->pod->live, "resourceClaims"), dig_text(claim, "name")))
            FAULT(review, "a container would use a resource claim that the pod lacks",
                  place_below(review, container, "resources.claims"),
                  place_below(review, review->pod, "resourceClaims"));
}

static void check_dns(Review *review)
{
    if (text_is(review->pod->live, "dnsPolicy", "None") &&
        !json_array_size(dig(review->pod->live, "dnsConfig.nameservers")))
        add_conflict(review, "the dnsPolicy None needs a nameserver", review->pod, "dnsPolicy",
                     "dnsConfig.nameservers");
}

void review_pod(Review *review)
{
    check_container_names(review);
    check_host_ports(review);
    check_listeners(review);
    check_requests(review, review->pod);
    check_dns(review);
    for (const Place **each = review->containers; *each; each++) {
        check_port_names(review, *each);
        check_handlers(review, *each);
        check_env(review, *each);
        check_resources(review, *each);
    }
}
