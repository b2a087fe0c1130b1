"""What a user of kubectl expects: impersonation, short names, warnings and completion."""

import json
import os
import shutil

import pytest
import yaml
from program import PROGRAM, execute, run
from registries import make_crd

AUDIT = ("audit", "--settle", "0s")


def test_as_impersonates_a_user_and_groups(registry):
    refused = run(*AUDIT, "--as", "visitor")
    assert refused.status == 2 and "visitor" in refused.err
    assert run(*AUDIT, "--as", "visitor", "--as-group", "guests").status == 2
    assert run(*AUDIT, "--as", "visitor", "--as-group", "system:masters").status == 0


def test_a_name_may_come_with_its_kind(make_registry):
    make_registry(), make_registry("other")
    for kind in ("devfileregistry", "devfileregistries.registry.devfile.io"):
        assert run(*AUDIT, f"{kind}/other", "-o", "json").verdicts == {"other": "in-sync"}
    assert run(*AUDIT, "apicurioregistry/other").status == 2


def test_a_warning_of_the_server_is_shown_once(cluster, namespace, admin, monkeypatch):
    crd = make_crd("ageing.example.com/v1", "Relic", "relics")
    crd["spec"]["versions"][0] |= {"deprecated": True, "deprecationWarning": 'use "v2" now'}
    cluster.install_crd(crd)
    for name in ("first", "second"):
        metadata = {"name": name, "namespace": namespace}
        cluster.create(
            {"apiVersion": "ageing.example.com/v1", "kind": "Relic", "metadata": metadata}
        )
    monkeypatch.setenv("SPECDRIFT_PAGE_SIZE", "1")
    assert run("health", "relics").err == 'specdrift: warning from the server: use "v2" now\n'


@pytest.fixture
def two_contexts(admin):
    """Adds a context whose server is down, and whose name a careless script would run."""
    config = yaml.safe_load(admin.read_text())
    down = {"name": "down", "cluster": {"server": "https://127.0.0.1:1"}}
    (context,) = config["contexts"]
    other = {"name": "arn:$(touch ran)", "context": context["context"] | {"cluster": "down"}}
    config["clusters"].append(down)
    config["contexts"].append(other)
    admin.write_text(json.dumps(config))
    return context["name"], other["name"]


def test_a_cluster_that_is_down_does_not_hide_the_success_of_another(registry, two_contexts):
    up, down = two_contexts
    result = run(*AUDIT, "--all-contexts", "-o", "prometheus")
    assert result.status == 2
    assert f'\nspecdrift_errors{{context="{up}"}} 0\n' in result.out
    assert f'\nspecdrift_errors{{context="{down}"}} 1\n' in result.out
    assert f'\nspecdrift_last_success_timestamp_seconds{{context="{up}"}} ' in result.out
    assert result.out.count("\nspecdrift_last_success") == 1


def bash_offers(*words):
    script = 'source ./completion; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _specdrift\n'
    script += 'printf "%s\\n" "${COMPREPLY[@]}"'
    return execute(["bash", "-c", script, "bash", "specdrift", *words]).out.splitlines()


def fish_offers(*words):
    script = "source completion; complete -C $argv[1]"
    lines = execute(["fish", "--no-config", "-c", script, " ".join(["specdrift", *words])]).out
    return [line.split("\t")[0] for line in lines.splitlines()]


@pytest.mark.parametrize("shell, offers", [("bash", bash_offers), ("fish", fish_offers)])
def test_a_shell_offers_contexts_and_namespaces(
    shell, offers, namespace, two_contexts, admin, monkeypatch, tmp_path
):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(PROGRAM.parent), prepend=os.pathsep)
    (tmp_path / "completion").write_text(run("completion", shell).out)
    up, down = two_contexts
    assert {name.replace("\\", "") for name in offers("audit", "--context", "")} == {up, down}
    assert not (tmp_path / "ran").exists()
    assert namespace in offers("audit", "-n", "")
    monkeypatch.delenv("KUBECONFIG")
    assert offers("fix", "--kubeconfig", str(admin), "--namespace", "kube-sy") == ["kube-system"]
