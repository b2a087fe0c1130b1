/* Holds the safety rules for Services, Ingresses and Routes. */
#include "compare/safety_rules.h"

#define SOURCE_RANGES "service.beta.kubernetes.io/load-balancer-source-ranges"

static bool is_balanced(const json_t *spec)
{
    return text_is(spec, "type", "LoadBalancer");
}

static bool has_node_ports(const json_t *spec)
{
    return is_balanced(spec) || text_is(spec, "type", "NodePort");
}

static bool is_exposed(const json_t *spec)
{
    return has_node_ports(spec) ||
           (json_array_size(dig(spec, "externalIPs")) && !text_is(spec, "type", "ExternalName"));
}

static const json_t *stored_spec(const Review *review)
{
    return dig(review->comparison->live, "spec");
}

static void check_type(Review *review, const Place *spec)
{
    if (text_is(spec->live, "clusterIP", "None") && has_node_ports(spec->live))
        add_conflict(review, "a headless Service cannot have this", spec, "type", "clusterIP")
            ->remedy = REMEDY_RECREATE;
    if (text_is(spec->live, "type", "ExternalName") && !dig(spec->live, "externalName"))
        add_conflict(review, "the type ExternalName needs an externalName", spec, "type",
                     "externalName");
    if (is_balanced(spec->live) && is_balanced(stored_spec(review)) &&
        !same_json(dig(spec->live, "loadBalancerClass"),
                   dig(stored_spec(review), "loadBalancerClass")))
        FAULT(review, "this field cannot change once the object exists",
              place_below(review, spec, "loadBalancerClass"))
            ->remedy = REMEDY_RECREATE;
}

static void check_source_ranges(Review *review, const Place *spec)
{
    const Place *annotations = place_below(review, review->root, "metadata.annotations");
    if (!is_balanced(spec->live) && (json_array_size(dig(spec->live, "loadBalancerSourceRanges")) ||
                                     field_of(annotations->live, SOURCE_RANGES)))
        FAULT(review, "loadBalancerSourceRanges stays, and needs a LoadBalancer",
              place_below(review, spec, "type"),
              place_below(review, spec, "loadBalancerSourceRanges"),
              place_of_entry(review, annotations, SOURCE_RANGES));
}

/* When the type changes, the server itself drops such a field, unless that changes too. */
static void check_fields_of_type(Review *review, const Place *spec)
{
    static const struct {
        const char *name;
        bool (*is_allowed)(const json_t *spec);
    } fields[] = {
        {"loadBalancerClass", is_balanced},
        {"allocateLoadBalancerNodePorts", is_balanced},
        {"externalTrafficPolicy", is_exposed},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const json_t *value = dig(spec->live, fields[i].name);
        if (value && !fields[i].is_allowed(spec->live) &&
            !same_json(value, dig(stored_spec(review), fields[i].name)))
            FAULT(review, "the Service's type does not allow this field",
                  place_below(review, spec, fields[i].name));
    }
}

static bool had_node_port(const Review *review, const json_t *number)
{
    const json_t *port;
    EACH_ITEM (port, dig(stored_spec(review), "ports"))
        if (same_json(dig(port, "nodePort"), number))
            return true;
    return false;
}

static const char *protocol_of(const Place *port)
{
    const char *protocol = dig_text(port->live, "protocol");
    return protocol ? protocol : "TCP";
}

static void check_port_pair(Review *review, const Place *a, const Place *b)
{
    const char *first = text_at(a->live, "name");
    const char *second = text_at(b->live, "name");
    if (!*first || !*second || same_text(first, second))
        FAULT(review, "each of a Service's ports needs a name of its own",
              place_below(review, a, "name"), place_below(review, b, "name"));
    if (dig(a->live, "nodePort") && same_json(dig(a->live, "nodePort"), dig(b->live, "nodePort")) &&
        same_text(protocol_of(a), protocol_of(b)))
        FAULT(review, "two ports would share a nodePort", place_below(review, a, "nodePort"),
              place_below(review, b, "nodePort"));
}

static void check_ports(Review *review, const Place *spec)
{
    /* Comparing every pair is quick for a real Service, which has far fewer ports than this. */
    enum { MAX_PAIRED = 100 };
    const Place **ports = entries_below(review, spec, "ports");
    if (!*ports && !text_is(spec->live, "clusterIP", "None") &&
        !text_is(spec->live, "type", "ExternalName"))
        add_conflict(review, "the Service would have no port", spec, "ports", "type");
    for (size_t i = 0; ports[i]; i++) {
        const json_t *node_port = dig(ports[i]->live, "nodePort");
        if (node_port && !has_node_ports(spec->live) && !had_node_port(review, node_port))
            FAULT(review, "the Service's type does not allow a nodePort",
                  place_below(review, ports[i], "nodePort"));
        for (size_t j = 0; j < i && i < MAX_PAIRED; j++)
            check_port_pair(review, ports[j], ports[i]);
    }
}

static void check_ingress(Review *review, const Place *spec)
{
    if (!dig(spec->live, "defaultBackend") && !json_array_size(dig(spec->live, "rules")))
        add_conflict(review, "an Ingress needs rules or a default backend", spec, "rules",
                     "defaultBackend");
}

static void check_route(Review *review, const Place *spec)
{
    static const char *const needs_decryption[] = {"path", "tls.certificate", "tls.key",
                                                   "tls.caCertificate"};
    bool passes_through = text_is(spec->live, "tls.termination", "passthrough");
    for (size_t i = 0; passes_through && i < COUNT_OF(needs_decryption); i++)
        if (*text_at(spec->live, needs_decryption[i]))
            add_conflict(review, "a passthrough Route cannot have a path or certificates", spec,
                         "tls.termination", needs_decryption[i]);
    if (passes_through && text_is(spec->live, "tls.insecureEdgeTerminationPolicy", "Allow"))
        add_conflict(review, "a passthrough Route cannot allow plain HTTP", spec, "tls.termination",
                     "tls.insecureEdgeTerminationPolicy");
    if (*text_at(spec->live, "tls.destinationCACertificate") &&
        !text_is(spec->live, "tls.termination", "reencrypt"))
        add_conflict(review, "only a reencrypt Route can have a destinationCACertificate", spec,
                     "tls.termination", "tls.destinationCACertificate");
}

void review_network(Review *review)
{
    const Place *spec = place_below(review, review->root, "spec");
    if (is_review_of(review, "v1", "Service")) {
        check_type(review, spec);
        check_source_ranges(review, spec);
        check_fields_of_type(review, spec);
        check_ports(review, spec);
    } else if (is_review_of(review, "networking.k8s.io/v1", "Ingress")) {
        check_ingress(review, spec);
    } else if (is_review_of(review, "route.openshift.io/v1", "Route")) {
        check_route(review, spec);
    }
}
