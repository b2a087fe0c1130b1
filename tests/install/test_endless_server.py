"""A server that never stops sending is given up on in little memory."""

import itertools
import json
import os
import sys
from pathlib import Path

import pytest
from test_limits import assert_refused, capped

sys.path.append(str(Path(__file__).parents[1] / "cluster"))
from stand_in import StandIn  # noqa: E402

GROUP, VERSION, KIND = "registry.devfile.io", "v1alpha1", "DevfileRegistry"
OWNED = {"ownerReferences": [{"kind": KIND, "name": "0"}]}


def discovery(group, version, kind, plural):
    resource = {"resource": plural, "responseKind": {"kind": kind}, "scope": "Namespaced"}
    versions = [{"version": version, "resources": [resource]}]
    items = [{"metadata": {"name": group}, "versions": versions}]
    return {"kind": "APIGroupDiscoveryList", "items": items}


def item(number, metadata=None, size=0):
    metadata = {"name": str(number), "namespace": "a"} | (metadata or {})
    return {"metadata": metadata, "data": {"a": os.urandom(size).hex()}}


def serving(endless_plural, **form):
    answers = {
        "api": discovery("", "v1", "ConfigMap", "configmaps"),
        "apis": discovery(GROUP, VERSION, KIND, "devfileregistries"),
        "devfileregistries": {"metadata": {}, "items": [item(0)]},
    }

    def step(exchange):
        last = exchange.path.partition("?")[0].rpartition("/")[2]
        if last != endless_plural:
            return exchange.answer(answers.get(last, {}), 200 if last in answers else 404)
        exchange.begin(200, {"Connection": "close"})
        exchange.wfile.write(b'{"metadata": {}, "items": [')
        for number in itertools.count():
            exchange.wfile.write(json.dumps(item(number, **form)).encode() + b",")

    return step


@pytest.mark.parametrize(
    "step, cause",
    [
        (serving("configmaps", size=500_000), "limit of 512 MiB"),
        (serving("configmaps", size=500_000, metadata=OWNED), "limit of 128 MiB"),
        (serving("devfileregistries"), "limit of 50000 resources"),
    ],
    ids=["unrelated objects", "needed objects", "resources"],
)
def test_an_endless_list(step, cause):
    with StandIn([step]) as server:
        clusters = [{"name": "c", "cluster": {"server": server.url}}]
        contexts = [{"name": "c", "context": {"cluster": "c"}}]
        Path("kubeconfig").write_text(json.dumps({"clusters": clusters, "contexts": contexts}))
        flags = ["--kubeconfig", "kubeconfig", "--context", "c", "--settle", "0s"]
        assert_refused(capped("audit", "-A", *flags), cause)
