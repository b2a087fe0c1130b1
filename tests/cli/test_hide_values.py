"""--hide-values shows names and paths, and no text or number from any object."""

import json
from functools import partial

import pytest
from program import FORMATS, run
from shelves import ENV, audit, deployment, save, shelf, with_spec, written_by
from test_doctor import crd

MARKER, NUMBER = "wombat", 7654321
WAIVERS = "specdrift/ignore"


def marked_deployment(side):
    """Every value that is no name differs from the other side's, and holds a marker."""
    text = f"{MARKER}-{side}"
    live = written_by(f"{text}-manager", "EXTRA", deployment(TITLE=text, WAIVED=text))
    live["metadata"] |= {"uid": text, "labels": {"a": text}, "annotations": {"a": text}}
    live["spec"] |= {"replicas": NUMBER + side, "selector": {"matchLabels": {"a": text}}}
    container = live["spec"]["template"]["spec"]["containers"][0]
    container |= {"image": text, "args": [text], "resources": {"limits": {"cpu": NUMBER + side}}}
    container["env"] += [{"name": "EXTRA", "value": text}] * side
    stalled = {"type": "Stalled", "status": "True", "reason": text, "message": text}
    return live | {"status": {"conditions": [stalled]}}


def run_marked(command, *flags):
    waiver = {"path": f"{ENV}[WAIVED]", "reason": MARKER}
    flags += ("--ignore", save("rules.yaml", {"specdrift": 1, "waivers": [waiver]}), "-v")
    live = marked_deployment(1)
    if command == "diff":
        return run("diff", save("a.yaml", marked_deployment(0)), save("b.yaml", live), *flags)
    env = [{"name": "WAIVED", "value": MARKER}]
    return audit([shelf(title=MARKER, image=MARKER, colour=MARKER, env=env), live], *flags)


def has_marker(result):
    return any(marker in result.out + result.err for marker in [MARKER, str(NUMBER)[:-1]])


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("command", ["audit", "diff"])
def test_no_format_shows_a_value(command, form):
    result = run_marked(command, "--hide-values", "-o", form)
    assert result.status == 1 and "books" in result.out and not has_marker(result)


@pytest.mark.parametrize("command", ["audit", "diff"])
def test_paths_and_verdicts_stay(command):
    shown = run_marked(command, "-o", "json")
    hidden = run_marked(command, "--hide-values", "-o", "json")
    assert has_marker(shown)
    assert hidden.findings == shown.findings and hidden.json["summary"] == shown.json["summary"]
    (entry,) = hidden.objects
    assert entry["patchWithheld"] is True and entry["health"] == {"status": "Failed"}
    assert {"type": "waived", "path": f"{ENV}[WAIVED].value", "waiver": 0} in entry["notes"]


def test_the_text_claims_nothing_about_the_values():
    text = run_marked("audit", "--hide-values").out
    assert f"changed   {ENV}[TITLE].value\n      because spec.title\n" in text
    assert "wants" not in text and "health    Failed\n" in text
    assert (
        "leaves its patch out"
        in audit([shelf(), deployment(TITLE="Maps")], "--hide-values", "-o", "kubectl").out
    )


def test_an_error_gives_its_place_and_quotes_nothing():
    resource = shelf()
    resource["metadata"]["annotations"] = {
        WAIVERS: json.dumps({"specdrift": 1, "waivers": [{MARKER: 1}]})
    }
    assert has_marker(audit([resource, deployment()]))
    result = audit([resource, deployment()], "--hide-values", "-o", "json")
    assert result.status == 2 and not has_marker(result)
    reason = result.json["resources"][0]["reason"]
    assert reason.startswith("all.yaml:") and "without --hide-values" in reason


def shows_a_value_only_without_the_flag(run_with, name, forms=("text", "json")):
    assert has_marker(run_with("-o", "json"))
    for form in forms:
        result = run_with("--hide-values", "-v", "-o", form)
        assert result.status == 1 and name in result.out and not has_marker(result)


def test_health_gives_only_the_status():
    file = save("live.yaml", marked_deployment(1))
    shows_a_value_only_without_the_flag(partial(run, "health", "-f", file), "Failed")


def test_a_fixture_fails_with_only_its_paths():
    save("pairs/a/resource.yaml", shelf(title=MARKER))
    save("pairs/a/live.yaml", deployment())
    save("pairs/a/expect.yaml", {"needsUpdating": True, "findings": [], "patch": []})
    forms = "text", "json", "junit"
    shows_a_value_only_without_the_flag(partial(with_spec, "test", "pairs"), "[TITLE]", forms)


def test_the_doctor_gives_only_codes_and_paths():
    definition = crd()
    fields = definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]
    fields["status"] = {"type": "object", "properties": {"phase": {"type": "string"}}}
    file = save("all.yaml", definition, shelf() | {"status": {"phase": MARKER, "since": MARKER}})
    shows_a_value_only_without_the_flag(partial(run, "doctor", "-f", file), "status.since")


def test_it_refuses_to_show_secrets_too():
    result = audit([shelf(), deployment()], "--hide-values", "--show-secrets")
    assert result.status == 2 and "not both" in result.err and not result.out
