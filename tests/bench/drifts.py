"""Ways to make a registry drift. Each edits its objects, keyed by kind, and names one.

The objects are written under the operator's name, so a changed constant would be trusted.
"""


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


def stale_pull_policy(objects):
    index_container(objects)["imagePullPolicy"] = "Never"
    return "Deployment"


def stale_selector(objects):
    objects["Service"]["spec"]["selector"]["app"] = "old-name"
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
    stale_selector,
    lost_variable,
    deleted_configuration,
    stale_pull_policy,
    old_host,
]
