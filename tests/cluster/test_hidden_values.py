"""Tests --hide-values against a real API server."""

import pytest
from background import Background
from program import run
from stand_in import refuse

MARKER = "wombat"
NOW = ("--settle", "0s")


def test_fix_still_patches(registry):
    registry.edit(telemetry={"registryName": MARKER})
    result = run("fix", "--yes", "--hide-values", "-v", "-o", "json", *NOW)
    assert (result.status, [entry["outcome"] for entry in result.amiss]) == (0, ["applied"])
    assert registry.is_fresh() and MARKER not in result.out + result.err


def test_a_watch_shows_none_in_its_lines_or_its_file(registry, tmp_path):
    registry.edit(telemetry={"registryName": MARKER})
    report = tmp_path / "report.json"
    flags = ("--watch", "--hide-values", "-o", "json", "--output-file", report)
    with Background("audit", *flags, *NOW) as job:
        assert job.next_event()["verdict"] == "drifted"
        job.wait_for(report.exists)
        result = job.terminate()
    for text in [result.out, report.read_text()]:
        assert "env[REGISTRY_NAME]" in text and MARKER not in text


@pytest.mark.parametrize("code", [400, 403])
def test_no_error_quotes_the_server(registry, relay, code):
    refusal = refuse(code, f'User "{MARKER}" cannot list it, {MARKER}')
    kubeconfig = relay(lambda exchange: refusal if "/services" in exchange.path else None)
    flags = (*NOW, "--kubeconfig", kubeconfig)
    assert MARKER in run("audit", *flags).err
    result = run("audit", *flags, "--hide-values", "-o", "json")
    assert result.status == 2 and "services" in result.err
    assert MARKER not in result.out + result.err
