"""A Gallery with fields that are hard to probe. It is correct until FAULTS has some of these.

item       The ConfigMap of an item of `parts` stays when the item is removed.
pod        The node selector of `pod` stays when it is removed, and its tolerations are ignored.
untyped    A change inside `extra`, which has no schema, is ignored.
protocol   A change of `protocol` is ignored. Only the API server knows which values it takes.
bound      `proxyHost` stays when it is removed. A rule demands that `proxyPort` goes with it.
claims     A larger `storageSize` reaches neither the claims nor their template.
defaults   The defaults of `limits` are stored only if all of it is absent.
behind     A change of `notice` ends in a loop, and never reaches the StatefulSet.
empty      An empty `notice` ends the process.
neighbour  `mail.host` ends the process. `mail.user` is not to blame.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "operator"))

import api
import derive
import gallery
from gallery import FAULTS, path_to

api.COLLECTIONS["StatefulSet"] = "/apis/apps/v1", "statefulsets"
LIMITS = {"soft": 3, "hard": 5}


def config_map(resource, suffix, data):
    data = {key: str(value) for key, value in data.items()}
    return derive.owned(resource, "v1", "ConfigMap", suffix, data=data)


def store_defaults(self):
    limits = self.spec.get("limits")
    complete = limits if limits is not None and "defaults" in FAULTS else LIMITS | (limits or {})
    if complete != limits:
        self.api.call("PATCH", path_to(self.gallery), {"spec": {"limits": complete}})
    self.write(config_map(self.gallery, "-limits", complete))


def write_unless(self, is_ignored, desired):
    self.write((is_ignored and self.api.find(path_to(desired))) or desired)


def write_parts(self):
    wanted = [config_map(self.gallery, f"-part-{p['name']}", p) for p in self.spec.get("parts", [])]
    for each in wanted:
        self.write(each)
    names = [each["metadata"]["name"] for each in wanted]
    maps = api.path_of("ConfigMap", self.gallery["metadata"]["namespace"])
    for name in [each["metadata"]["name"] for each in self.api.call("GET", maps)["items"]]:
        if "-part-" in name and name not in names and "item" not in FAULTS:
            self.api.call("DELETE", f"{maps}/{name}")


def stateful_set(resource):
    spec, labels = resource["spec"], {"app": "gallery"}
    given = spec.get("pod", {})
    tolerations = [] if "pod" in FAULTS else given.get("tolerations", [])
    notice = {"name": "NOTICE", "value": spec.get("notice", "none")}
    pod = {
        "containers": [{"name": "gallery", "image": "gallery", "env": [notice]}],
        "nodeSelector": given.get("nodeSelector"),
        "tolerations": tolerations + spec.get("tolerations", []),
    }
    size = {"requests": {"storage": spec.get("storageSize", "1Gi")}}
    claim = {"accessModes": ["ReadWriteOnce"], "resources": size}
    content = {
        "podManagementPolicy": "Parallel",
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": pod},
        "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim}],
    }
    return derive.owned(resource, "apps/v1", "StatefulSet", "", spec=content)


def write_stateful_set(self):
    desired = stateful_set(self.gallery)
    live = self.api.find(path_to(desired))
    if live:
        wanted, there = desired["spec"], live["spec"]
        pod, live_pod = wanted["template"]["spec"], there["template"]["spec"]
        is_new_notice = pod["containers"][0]["env"] != live_pod["containers"][0]["env"]
        while "behind" in FAULTS and is_new_notice:
            self.write(config_map(self.gallery, "-limits", {}))
            store_defaults(self)
        if "pod" in FAULTS:
            pod["nodeSelector"] = pod["nodeSelector"] or live_pod.get("nodeSelector")
        sizes = [each["volumeClaimTemplates"][0]["spec"]["resources"] for each in (wanted, there)]
        if "claims" in FAULTS:
            wanted["volumeClaimTemplates"] = there["volumeClaimTemplates"]
        elif sizes[0] != sizes[1]:
            self.delete(live)
    self.write(desired)


def run(self):
    spec = self.spec
    if "neighbour" in FAULTS and spec.get("mail", {}).get("host"):
        raise NotImplementedError("mail")
    if "empty" in FAULTS and spec.get("notice") == "":
        raise NotImplementedError("notice")
    store_defaults(self)
    write_parts(self)
    write_unless(self, "untyped" in FAULTS, config_map(self.gallery, "-extra", spec["extra"]))
    proxy = {key: spec[key] for key in ("proxyHost", "proxyPort") if key in spec}
    write_unless(self, "bound" in FAULTS and not proxy, config_map(self.gallery, "-proxy", proxy))
    write_stateful_set(self)
    service = derive.service(self.gallery, "", 80)
    service["spec"]["ports"][0]["protocol"] = spec.get("protocol", "TCP")
    write_unless(self, "protocol" in FAULTS, service)


if __name__ == "__main__":
    gallery.Pass.run = run
    gallery.main()
