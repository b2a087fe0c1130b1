"""JSON, JUnit and Prometheus: what each holds."""

import re
import xml.etree.ElementTree as xml
from pathlib import Path

from shelves import ENV, audit, deployment, shelf, written_by

ONE_OF_EACH = [
    *(shelf("blocked", title=""), shelf("drifted", headless=True), shelf("error", headless=1)),
    *(shelf("in-sync"), shelf("skipped", paused=True), shelf("unchecked")),
    *(deployment(name) for name in ["blocked", "drifted", "error", "in-sync", "skipped"]),
]
SUCCESS = "specdrift_last_success_timestamp_seconds"


def test_json_of_a_drifted_resource():
    live = written_by("shelf-operator", "HEADLESS", deployment(HEADLESS="true"))
    report = audit([shelf(), live], "-o", "json").json
    (resource,) = report.pop("resources")
    (entry,) = resource.pop("objects")
    assert resource.pop("health").keys() == entry.pop("health").keys() == {"status", "message"}
    counts = dict(resources=1, inSync=0, drifted=1, blocked=0, skipped=0, errors=0, unchecked=0)
    counts |= dict(waived=0, notCompared=0, foreign=0, withoutManagedFields=0)
    assert report == dict(version=1, needsUpdating=True, summary=counts, errors=[], warnings=[])
    names = dict(namespace="library", name="books", notes=[])
    assert resource == names | dict(
        apiVersion="example.com/v1",
        kind="Shelf",
        spec="shelf",
        verdict="drifted",
        needsUpdating=True,
        plan=[dict(object=0, waitsFor=[])],
    )
    assert entry == names | dict(
        apiVersion="apps/v1",
        kind="Deployment",
        action="patch",
        restartsPods=True,
        findings=[
            dict(
                type="extra",
                path=f"{ENV}[HEADLESS]",
                because=["spec.headless"],
                actual={"name": "HEADLESS", "value": "true"},
                manager="shelf-operator",
            )
        ],
        patch=[
            {"op": "test", "path": "/metadata/generation", "value": 3},
            {"op": "remove", "path": "/spec/template/spec/containers/0/env/1"},
        ],
    )


def test_json_of_every_verdict():
    report = audit(ONE_OF_EACH, "-o", "json").json
    counts = dict(resources=6, inSync=1, drifted=1, blocked=1, skipped=1, errors=1, unchecked=1)
    assert report["summary"] == counts | dict(
        waived=0, notCompared=1, foreign=0, withoutManagedFields=2
    )
    assert len(report["resources"]) == 6
    for resource in report["resources"]:
        assert resource["verdict"] == resource["name"]
        assert resource["needsUpdating"] == (resource["name"] == "drifted")
        assert ("reason" in resource) == (resource["name"] not in ("in-sync", "drifted"))
        assert {"notes", "objects"} <= resource.keys()


def test_junit_has_a_case_for_each_resource_and_each_error():
    suite = xml.fromstring(audit(ONE_OF_EACH, "-f", "gone", "-o", "junit").out).find("testsuite")
    assert suite.attrib == dict(name="specdrift", tests="7", failures="2", errors="2", skipped="2")
    assert {case.get("name"): [each.tag for each in case] for case in suite} == {
        "Shelf library/blocked": ["failure"],
        "Shelf library/drifted": ["failure"],
        "Shelf library/error": ["error"],
        "Shelf library/in-sync": [],
        "Shelf library/skipped": ["skipped"],
        "Shelf library/unchecked": ["skipped"],
        "gone: cannot read it: No such file or directory": ["error"],
    }
    assert f"{ENV}[HEADLESS]" in suite[1][0].text


def test_prometheus_has_no_sample_for_what_was_not_judged():
    out = audit(ONE_OF_EACH, "-o", "prometheus").out
    drifted = re.findall(r'^specdrift_resource_drifted\{.*,name="(.*)"\} (\d)$', out, re.M)
    assert dict(drifted) == {"blocked": "0", "drifted": "1", "in-sync": "0"}
    assert re.findall(r'^specdrift_resources\{verdict=".*"\} (\d)$', out, re.M) == ["1"] * 6
    assert "\nspecdrift_errors 1\n" in out and SUCCESS not in out


def test_only_a_full_audit_moves_the_time_of_the_last_success():
    metrics = Path("specdrift.prom")
    metrics.write_text(f"{SUCCESS} 1234\n")
    audit(ONE_OF_EACH, "-o", "prometheus", "--output-file", metrics)
    assert metrics.read_text().endswith(f"gauge\n{SUCCESS} 1234\n")
    audit([shelf(), deployment()], "-o", "prometheus", "--output-file", metrics)
    assert int(metrics.read_text().split()[-1]) > 1234
