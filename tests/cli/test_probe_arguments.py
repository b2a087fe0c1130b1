"""What probe says about bad input, before it starts any server."""

import pytest
from program import ROOT, run
from shelves import write

CRD = ROOT / "tests/operator/crd.yaml"
SAMPLE = ROOT / "tests/operator/sample.yaml"
GIVEN = ["-f", SAMPLE, "--crd", CRD]


@pytest.fixture(autouse=True)
def no_servers(monkeypatch, tmp_path):
    monkeypatch.delenv("KUBEBUILDER_ASSETS", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (GIVEN, "usage: specdrift probe -f SAMPLE --crd FILE|DIR -- COMMAND"),
        (["-f", SAMPLE, "--", "manager"], "usage: "),
        ([*GIVEN, "manager"], "usage: "),
        (["-f", CRD, "--crd", CRD, "--", "manager"], "-f holds no resource"),
        ([*GIVEN, "--only", "headles", "--", "manager"], "did you mean headless?"),
        ([*GIVEN, "--env", "DEBUG", "--", "manager"], "--env takes NAME=VALUE"),
        ([*GIVEN, "--env", "KUBECONFIG=x", "--", "manager"], "cannot set KUBECONFIG"),
        ([*GIVEN, "--save", "no/such", "--", "manager"], "cannot make no/such"),
        ([*GIVEN, "--", "manager", "--help"], "specdrift-setup"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    result = run("probe", *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_cluster_scoped_kind_is_refused():
    crd = write("crd.yaml", CRD.read_text().replace("Namespaced", "Cluster"))
    assert "cluster-scoped" in run("probe", "-f", SAMPLE, "--crd", crd, "--", "manager").err
