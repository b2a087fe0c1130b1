"""Tests how the command line is parsed, and how mistakes in it are explained."""

import pytest
from program import HEADLESS, run
from shelves import write


@pytest.mark.parametrize(
    "line, message",
    [
        ("audti", 'unknown command "audti"; did you mean "audit"?'),
        ("Audit", 'did you mean "audit"?'),
        ("doc", 'did you mean "doctor"?'),
        ("reconcile", "`specdrift --help` lists them"),
        ("--verison", "did you mean --version?"),
        ("audit --stirct", "unknown flag --stirct; did you mean --strict?"),
        ("audit --file a", "did you mean --filename?"),
        ("audit -namespace a", "unknown flag -namespace; did you mean --namespace?"),
        ("audit -output=json", "did you mean --output?"),
        ("audit -x", "unknown flag -x"),
        ("audit --yes", "audit takes no --yes"),
        ("audit --strict=maybe", "--strict takes no value"),
        ("audit -f", "--filename needs a value"),
        ("audit --namespace=", "--namespace needs a value"),
        ("audit --output-file --exit-zero", "--output-file needs a value"),
        ("audit -n -A", "--namespace needs a value"),
        ("audit -o yaml", "it has: text table json kubectl junit sarif"),
        ("audit --settle 10", "takes a duration such as 30s"),
        ("audit --fail-on drift", 'not "drift"'),
        ("audit -f a.yaml --watch", "--watch is for a cluster"),
        ("audit --context a --all-contexts", "not both"),
        ("audit a.yaml", '"a.yaml" is a file, not the name of a resource; put -f before it'),
        ("audit -f b.yaml a.yaml", "put -f before it"),
        ("health .", "put -f before it"),
        ("fix a.yaml", "fix works only on a cluster"),
        ("audit --set image=a", "--set takes SPEC.PARAM=VALUE"),
        ("audit --set qauy.version=1", 'did you mean "quay"?'),
        ("audit --set quay.image=a", 'no param "image"; it has version, quayImage'),
        ("audit", "no cluster is configured"),
        ("specs devfil", 'did you mean "devfile"?'),
        ("diff a.yaml", "usage: specdrift diff DESIRED LIVE"),
        ("render", "usage: specdrift render -f FILE"),
        ("completion tcsh", "usage: specdrift completion bash|zsh|fish|man"),
        ("", "Usage: specdrift COMMAND"),
    ],
)
def test_a_mistake_is_explained(line, message):
    write("a.yaml", "")
    result = run(*line.split())
    assert result.status == 2 and message in result.err


@pytest.mark.parametrize(
    "line",
    [
        "audit -ojson -nregistry",
        "audit -o=json --namespace=registry",
        "audit -vo json -A",
        "--output json audit --strict=false catalog",
    ],
)
def test_flags_are_spelt_as_for_kubectl(line):
    assert run("-f", HEADLESS, *line.split()).verdicts == {"catalog": "drifted"}


@pytest.mark.parametrize("command", [["audit"], ["fix", "--yes"]])
def test_fail_on_is_refused_with_watch(command):
    result = run(*command, "--watch", "--fail-on", "health")
    assert result.status == 2 and "--fail-on does not go with --watch" in result.err
