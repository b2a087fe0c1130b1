"""Ways to make a registry drift. Each edits its objects, keyed by kind, and names one."""


def index_container(objects):
    return objects["Deployment"]["spec"]["template"]["spec"]["containers"][0]


def stale_image(objects):
    index_container(objects)["image"] = "quay.io/devfile/devfile-index:stale"
    return "Deployment"


def lost_variable(objects):
    del index_container(objects)["env"][0]
    return "Deployment"


def stale_headless(objects):
    """The variable is as it was before spec.headless changed."""
    env = index_container(objects)["env"]
    variable = {"name": "REGISTRY_HEADLESS", "value": "true"}
    if variable in env:
        env.remove(variable)
    else:
        env.append(variable)
    return "Deployment"


def lowered_limit(objects):
    index_container(objects)["resources"]["limits"]["memory"] = "128Mi"
    return "Deployment"


def moved_port(objects):
    objects["Service"]["spec"]["ports"][0]["port"] = 8081
    return "Service"


def old_host(objects):
    objects["Ingress"]["spec"]["rules"][0]["host"] = "old.example.com"
    return "Ingress"


def deleted_configuration(objects):
    del objects["ConfigMap"]
    return "ConfigMap"


DRIFTS = [
    stale_image,
    stale_headless,
    moved_port,
    lost_variable,
    deleted_configuration,
    lowered_limit,
    old_host,
]
