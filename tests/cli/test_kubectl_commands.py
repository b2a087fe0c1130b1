"""`-o kubectl`, through real shells, to a kubectl that only records its arguments."""

import json
import os
import shutil
from pathlib import Path

import pytest
import routed
from program import execute, run
from shelves import audit, deployment, save, shelf

HOSTILE = [
    'it\'s "so" $(touch hit) `touch hit` $HOME; touch hit # * {a,b} ~ !! <a> &',
    "'; touch hit; '",
    "\\'; touch hit; \\",
    "two\\\\ one\\ n\\n",
    "--server=example.invalid",
    "ünï 👩‍🔬",
]
CONTROLS = "a\ntouch hit\r\t\033[2J\x9b\u202e"
# It fails for the object that $REFUSED names, and records a patch file as one more argument.
KUBECTL = r"""#!/bin/sh
[ "$2" != "$REFUSED" ] || exit 1
printf '%s\0' "$@"
for last; do :; done
case $last in --patch-file=*) cat "${last#*=}" && printf '\0' ;; esac
echo
"""


@pytest.fixture(autouse=True)
def recording_kubectl(tmp_path, monkeypatch):
    kubectl = tmp_path / "bin/kubectl"
    kubectl.parent.mkdir()
    kubectl.write_text(KUBECTL)
    kubectl.chmod(0o755)
    monkeypatch.setenv("PATH", str(kubectl.parent), prepend=os.pathsep)


@pytest.fixture(params=["sh", "bash", "zsh", "fish --no-config"])
def calls_in(request):
    shell = request.param.split()
    if not shutil.which(shell[0]):
        pytest.skip(f"{shell[0]} is not installed")

    def calls(script):
        result = execute(shell, input=script)
        assert (result.status, result.err) == (0, "") and not Path("hit").exists()
        return [call.split("\0") for call in result.out.split("\0\n")[:-1]]

    return calls


def test_values_arrive_unchanged(calls_in):
    titles = [*HOSTILE, CONTROLS]
    objects = [shelf(f"s{i}", title=title) for i, title in enumerate(titles)]
    objects += [deployment(f"s{i}") for i in range(len(titles))]
    patches = [json.loads(call[-1]) for call in calls_in(audit(objects, "-o", "kubectl").out)]
    assert [patch[-1]["value"] for patch in patches] == titles
    assert patches == [entry["patch"] for entry in audit(objects, "-o", "json").objects]


def test_names_arrive_as_one_word_that_is_no_flag(calls_in):
    objects = [each for name in HOSTILE for each in (shelf(name, name), deployment(name, name))]
    for live in objects[1::2]:
        live["spec"]["template"]["spec"]["containers"][0]["image"] = "shelf:0"
    flags = ["--field-manager=specdrift", "--type=json", "-p"]
    assert [call[:-1] for call in calls_in(audit(objects, "-o", "kubectl").out)] == [
        ["patch", f"deployment.apps/{name}", f"--namespace={name}", *flags]
        for name in sorted(HOSTILE)
    ]


def test_a_comment_stays_a_comment(calls_in):
    script = audit(
        [shelf(CONTROLS), shelf(CONTROLS + "'", title="")], "--complete", "-okubectl"
    ).out
    assert 'the action is "create"' in script and "blocked: a shelf needs a title" in script
    assert calls_in(script) == []


def test_a_guard_is_escaped_as_the_server_compares_it():
    desired, live = deployment(**{"A&B": "1"}), deployment(**{"A&B": "2"})
    del live["metadata"]["generation"]
    script = run("diff", save("a.yaml", desired), save("b.yaml", live), "-o", "kubectl").out
    assert '/name","value":"A\\u0026B"}' in script


def test_a_clean_run_gives_an_empty_script():
    assert audit([shelf(), deployment()], "-o", "kubectl").out == ""


def targets(calls):
    return [call[1] for call in calls]


def test_a_command_runs_only_after_those_that_it_waits_for(calls_in, monkeypatch):
    script = routed.audit({"port": 9090}, "-o", "kubectl").out
    assert targets(calls_in(script)) == ["deployment.apps/web", "service/web"]
    monkeypatch.setenv("REFUSED", "deployment.apps/web")
    assert calls_in(script + "true\n") == []


@pytest.mark.parametrize(
    ("spec", "reason", "flag"),
    [
        ({"pin": "sesame"}, "its patch holds a secret", "--show-secrets"),
        ({"inMemory": True}, "withheld: it could lose data", "--allow-data-loss"),
        ({"stored": True}, "it waits for the PersistentVolumeClaim data", None),
    ],
)
def test_a_service_gets_no_command_unless_its_workload_does(calls_in, spec, reason, flag):
    flags = ("--complete", "-o", "kubectl")
    script = routed.audit(spec | {"port": 9090}, *flags).out
    assert f"# Deployment library/web: {reason}" in script
    assert "# Service library/web: it waits for the Deployment web" in script
    assert calls_in(script) == []
    if flag:
        script = routed.audit(spec | {"port": 9090}, *flags, flag).out
        assert targets(calls_in(script)) == ["deployment.apps/web", "service/web"]


def test_a_long_patch_goes_through_standard_input(calls_in):
    spec = {"port": 9090, "title": "%s " + " ".join(HOSTILE) + "x" * 140_000}
    first, second = calls_in(routed.audit(spec, "-o", "kubectl").out)
    assert (first[-2], second[1]) == ("--patch-file=/dev/stdin", "service/web")
    assert json.loads(first[-1]) == routed.audit(spec, "-o", "json").objects[1]["patch"]
