"""A real server stores the policy reports, however many results a namespace has."""

import json

import pytest
from control_plane import ApiError
from program import run
from registries import make_crd

COUNT = 900


def settings(namespace, text):
    """The server writes each "<" as six bytes, so the reports are larger there than here."""
    names = (f"settings-{i}" for i in range(COUNT))
    data = {f"{'k' * 200}{i}": text for i in range(2)}
    return [
        {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": name, "namespace": namespace},
            "data": data,
        }
        for name in names
    ]


def reports_of(tmp_path, desired, live, after=""):
    for name, objects in {"desired.json": desired, "live.json": live}.items():
        (tmp_path / name).write_text("\n".join(map(json.dumps, objects)) + after)
    return run("diff", "desired.json", "live.json", "-o", "policyreport", cwd=tmp_path).json


@pytest.fixture
def store(cluster):
    cluster.install_crd(make_crd("wgpolicyk8s.io/v1alpha2", "PolicyReport", "policyreports"))

    def apply(reports):
        cluster.kubectl("apply", "--server-side", "-f", "-", input=json.dumps(reports))

    return apply


def test_a_report_too_large_for_etcd_is_stored_in_parts(cluster, namespace, store, tmp_path):
    reports = reports_of(tmp_path, settings(namespace, "<" * 40), settings(namespace, "&" * 40))
    parts = reports["items"]
    store(reports)
    stored = cluster.get("wgpolicyk8s.io/v1alpha2", "PolicyReport", namespace=namespace)["items"]
    names = ["specdrift", *(f"specdrift-{i + 2}" for i in range(len(parts) - 1))]
    assert [each["metadata"]["name"] for each in stored] == names
    assert all(each["summary"]["fail"] == len(each["results"]) for each in stored)
    results = [result for each in stored for result in each["results"]]
    assert (
        len({json.dumps(result["properties"]) for result in results}) == len(results) == 2 * COUNT
    )

    whole = parts[0] | {"metadata": {"name": "whole", "namespace": namespace}, "results": results}
    with pytest.raises(ApiError, match="too large|larger than"):
        cluster.create(whole)


def test_no_part_of_an_incomplete_run_looks_complete(namespace, store, tmp_path):
    reports = reports_of(tmp_path, settings(namespace, "<" * 40), settings(namespace, "b"), "\n{")
    store(reports)
    assert len(reports["items"]) > 1
    assert all(each["summary"]["error"] for each in reports["items"])
    assert "cut short" in reports["items"][-1]["results"][-1]["message"]


def test_one_huge_finding_is_cut(namespace, store, tmp_path):
    one = settings(namespace, "")[0]
    reports = reports_of(tmp_path, [one | {"data": {"ü" * 900_000: "a"}}], [one])
    store(reports)
    assert reports["items"][0]["results"][0]["properties"]["path"].endswith("ü...")
