"""The table, SARIF and policy reports: what each holds."""

import re
from pathlib import Path

from program import run
from shelves import ENV, as_yaml, audit, deployment, save, shelf, with_spec

ONE_OF_EACH = [
    *(shelf("blocked", title=""), shelf("drifted", headless=True), shelf("error", headless=1)),
    *(shelf("in-sync"), shelf("skipped", paused=True), shelf("unchecked")),
    *(deployment(name) for name in ["blocked", "drifted", "error", "in-sync", "skipped"]),
]


def test_the_table_has_a_line_for_each_resource_in_aligned_columns():
    heading, *lines = audit(ONE_OF_EACH, "-o", "table").out.splitlines()
    assert (
        " ".join(heading.split()) == "NAMESPACE KIND NAME VERDICT FINDINGS UNCHECKED HEALTH BECAUSE"
    )

    def column(name):
        return [line[heading.index(f" {name} ") + 1 :].split()[0] for line in lines]

    verdicts = ["blocked", "drifted", "error", "in-sync", "skipped", "unchecked"]
    assert column("NAME") == column("VERDICT") == verdicts
    assert column("FINDINGS") == ["0", "1", "0", "0", "0", "0"]
    assert lines[1].endswith(" spec.headless")


def line_at(location):
    place = location["physicalLocation"]
    uri = place["artifactLocation"]["uri"]
    path = Path(uri.replace("%20", " "))
    return uri, path.read_text().splitlines()[place["region"]["startLine"] - 1].strip()


def test_sarif_points_at_the_field_behind_a_finding():
    resources = save("in git/shelves.yaml", shelf("other"), shelf(headless=True))
    live = save("live.yaml", deployment("other"), deployment())
    result = with_spec("audit", "-f", Path.cwd() / resources, "-f", live, "-o", "sarif")
    (log,) = result.json["runs"]
    (finding,) = log["results"]
    assert (result.status, finding["ruleId"], finding["level"]) == (1, "missing", "error")
    assert f"{ENV}[HEADLESS]" in finding["message"]["text"]
    assert '{{"name": "HEADLESS", "value": "true"}}' in finding["message"]["text"]
    assert line_at(finding["locations"][0]) == ("in%20git/shelves.yaml", "headless: true")
    assert line_at(finding["relatedLocations"][0])[0] == "live.yaml"


def test_sarif_shows_what_was_not_compared_and_that_the_run_was_incomplete():
    (log,) = audit(ONE_OF_EACH, "-o", "sarif").json["runs"]
    rules = [each["ruleId"] for each in log["results"]]
    assert rules == ["blocked", "missing", "error", "skipped", "unchecked"]
    assert set(rules) <= {rule["id"] for rule in log["tool"]["driver"]["rules"]}
    assert log["invocations"][0]["executionSuccessful"] is False


def test_sarif_gives_the_reason_for_which_a_run_was_told_to_fail():
    def rules(*flags):
        result = audit([shelf(image=None), deployment()], "-o", "sarif", *flags)
        return result.status, [each["ruleId"] for each in result.json["runs"][0]["results"]]

    assert rules() == (0, [])
    assert rules("--fail-on", "unchecked,health") == (1, ["unchecked", "unhealthy"])


def test_sarif_makes_a_path_of_the_names_of_a_resource_that_is_in_no_file():
    text = as_yaml(shelf(headless=True), deployment())
    (finding,) = with_spec("audit", "-f", "-", "-o", "sarif", input=text).json["runs"][0]["results"]
    physical = finding["locations"][0]["physicalLocation"]
    assert physical["artifactLocation"]["uri"] == "cluster/library/Shelf/books"
    assert physical["region"] == {"startLine": 1}


def test_sarif_of_diff_points_into_the_desired_file():
    pair = save("desired.yaml", deployment(A="1")), save("live.yaml", deployment(A="2"))
    (finding,) = run("diff", *pair, "-o", "sarif").json["runs"][0]["results"]
    assert line_at(finding["locations"][0])[0] == "desired.yaml"


def test_each_namespace_has_a_policy_report():
    elsewhere = [shelf(namespace="shop"), deployment(namespace="shop")]
    library, shop = audit(ONE_OF_EACH + elsewhere, "-o", "policyreport").json["items"]
    assert (library["metadata"]["namespace"], shop["metadata"]["namespace"]) == ("library", "shop")
    assert library["summary"] == {"pass": 1, "fail": 2, "warn": 0, "error": 1, "skip": 2}
    outcomes = {each["resources"][0]["name"]: each["result"] for each in library["results"]}
    assert outcomes == {
        **{"blocked": "fail", "drifted": "fail", "error": "error"},
        **{"in-sync": "pass", "skipped": "skip", "unchecked": "skip"},
    }


def test_no_policy_report_of_an_incomplete_run_looks_clean():
    in_sync = [shelf(image=None), deployment()]
    (report,) = audit(in_sync, "-f", "absent.yaml", "-o", "policyreport").json["items"]
    passed, error = report["results"]
    assert (passed["result"], passed["message"]) == ("pass", "in-sync; 1 place unchecked")
    assert error["result"] == "error" and "absent.yaml" in error["message"]
    (report,) = run("audit", "-f", "absent.yaml", "-o", "policyreport").json["items"]
    assert report["kind"] == "ClusterPolicyReport" and report["summary"]["error"]


def test_an_unchecked_resource_has_a_metric():
    out = audit(ONE_OF_EACH, "-o", "prometheus").out
    samples = re.findall(r'^specdrift_resource_(\w+)\{.*,name="(.*)"\} (\d)$', out, re.M)
    unchecked = {name: value for metric, name, value in samples if metric == "unchecked"}
    assert unchecked == {"blocked": "0", "drifted": "0", "in-sync": "0", "unchecked": "1"}
    assert [metric for metric, name, _ in samples if name == "unchecked"] == ["unchecked"]


def test_the_metrics_mark_a_resource_that_has_no_namespace():
    out = audit([shelf(namespace=None), deployment(namespace=None)], "-o", "prometheus").out
    assert 'namespace="",no_namespace="true",name="books"} 0' in out
    assert "no_namespace" not in audit([shelf(), deployment()], "-o", "prometheus").out
