"""Tests `specdrift fix` against a real API server."""

import itertools
import re

import pytest
from background import Background
from program import run
from registries import APICURIO, Requests, grant, merge
from stand_in import hang_up, is_write

NOW = ("--settle", "0s")
QUESTION = "[y/N]"


def fix(*flags):
    return run("fix", "-o", "json", *NOW, *flags)


def outcomes(result):
    return {entry["kind"]: entry["outcome"] for entry in result.amiss}


def on_patch(action, times=None):
    """Acts just before a patch reaches the server."""
    numbers = itertools.count(1)

    def before(exchange):
        if is_write(exchange) and (not times or next(numbers) <= times):
            return action()

    return before


def test_it_patches_as_specdrift_and_only_once(cluster, registry):
    registry.edit(headless=True)
    requests = Requests(cluster)
    result = fix("--yes")
    assert (result.status, outcomes(result)) == (0, {"Deployment": "applied"})
    assert registry.is_fresh()
    assert "specdrift" in [each["manager"] for each in registry.live()["metadata"]["managedFields"]]
    assert (fix("--yes").status, len(requests.stored_patches())) == (0, 1)


@pytest.mark.parametrize(("answer", "status"), [("y", 0), ("YES", 0), ("", 1), ("yikes", 1)])
def test_it_shows_its_plan_and_asks(registry, answer, status):
    registry.edit(headless=True)
    with Background("fix", *NOW, terminal=True) as job:
        job.wait_to_say(QUESTION)
        assert "env[REGISTRY_HEADLESS]" in job.err and "1 restarts pods" in job.err
        assert not registry.is_fresh()
        job.type(answer)
        result = job.finish()
    assert (result.status, registry.is_fresh()) == (status, status == 0)
    assert ("applied" if status == 0 else "not confirmed") in result.out


def test_the_question_names_the_hand_edits_that_would_be_undone(registry):
    registry.write_name("kubectl-set", "by hand")
    with Background("fix", *NOW, terminal=True) as job:
        job.wait_to_say(QUESTION)
        assert "1 undoes hand edits?" in job.err
        assert re.search(r"undoes +A hand edit of \S+env\[REGISTRY_NAME\]", job.err)


def test_a_hand_edit_made_after_the_question_is_not_undone(registry):
    registry.edit(headless=True)
    with Background("fix", *NOW, "-o", "json", terminal=True) as job:
        job.wait_to_say(QUESTION)
        assert "hand edits" not in job.err
        registry.write_name("kubectl-set", "by hand")
        job.type("y")
        (entry,) = job.finish().amiss
    assert entry["outcome"] == "withheld" and "another hand edit" in entry["outcomeReason"]


def test_the_resource_is_read_again_after_the_question(cluster, make_registry):
    undone, deleted = (make_registry(name).edit(headless=True) for name in ("undone", "deleted"))
    requests = Requests(cluster)
    with Background("fix", *NOW, "-o", "json", terminal=True) as job:
        job.wait_to_say(QUESTION)
        undone.edit(headless=None)
        deleted.delete()
        job.type("y")
        result = job.finish()
    assert [entry["outcome"] for entry in result.amiss] == ["withheld", "withheld"]
    assert (result.status, requests("patch")) == (0, [])


def test_with_no_terminal_it_writes_nothing(cluster, registry):
    registry.edit(headless=True)
    requests = Requests(cluster)
    result = run("fix", *NOW, input="y\n")
    assert (result.status, requests("patch")) == (2, [])
    assert "--yes" in result.err and "planned" in result.out


def test_a_dry_run_is_the_servers(cluster, registry):
    registry.edit(headless=True)
    requests = Requests(cluster)
    result = fix("--dry-run")
    assert (result.status, outcomes(result)) == (1, {"Deployment": "accepted"})
    assert "dryRun=All" in requests("patch")[0]["requestURI"]
    assert registry.live() == registry.objects["Deployment"]


def test_it_only_ever_patches(cluster, registry):
    registry.delete("Service")
    registry.edit(storage={"enabled": True})
    requests = Requests(cluster)
    result = fix("--yes", "--allow-data-loss")
    withheld = dict.fromkeys(["Deployment", "Service", "PersistentVolumeClaim"], "withheld")
    assert (result.status, outcomes(result)) == (1, withheld)
    assert {event["verb"] for event in requests()} == {"get", "list", "patch"}
    assert requests.stored_patches() == []
    assert "Restart the operator" in run("fix", "--yes", *NOW).out


def test_a_destructive_patch_is_withheld_whole(make_registry):
    registry = make_registry(spec={"storage": {"enabled": True}}).edit(storage=None, headless=True)
    result = fix("--yes")
    assert (result.status, outcomes(result)["Deployment"]) == (1, "withheld")
    assert registry.live() == registry.objects["Deployment"]
    assert outcomes(fix("--yes", "--allow-data-loss"))["Deployment"] == "applied"
    assert registry.is_fresh() and registry.live("PersistentVolumeClaim")


def test_a_restart_that_empties_a_registry_is_withheld(make_registry):
    make_registry(kind=APICURIO).edit(deployment={"image": "example.com/apicurio:2"})
    (entry,) = fix("--yes").amiss
    assert entry["outcome"] == "withheld" and "--allow-data-loss" in entry["outcomeReason"]


def test_values_that_go_escapes(make_registry):
    registry = make_registry(spec={"telemetry": {"registryName": "a&b <c> \u2028\x1b é"}})
    registry.edit(telemetry={"registryName": "d&e </f> \x1f"})
    assert fix("--yes").status == 0 and registry.is_fresh()


def test_a_secret_is_patched_and_never_shown(registry):
    registry.edit(telemetry={"key": "hunter2"})
    result = fix("--yes", "-v")
    assert result.status == 0 and registry.is_fresh()
    assert "hunter2" not in result.out + result.err


def test_a_racing_writer_makes_it_compute_again(cluster, registry, relay):
    def insert_a_sidecar():  # It goes first, and so moves every index.
        registry.write_pod("mesh", containers=[{"name": "sidecar", "image": "example.com/mesh:1"}])

    registry.edit(headless=True)
    requests = Requests(cluster)
    result = fix("--yes", "--kubeconfig", relay(on_patch(insert_a_sidecar, times=1)))
    assert (result.status, outcomes(result)) == (0, {"Deployment": "applied"})
    sidecar, *others = registry.live()["spec"]["template"]["spec"]["containers"]
    assert others == registry.fresh()["template"]["spec"]["containers"]
    assert (sidecar["name"], "env" in sidecar) == ("sidecar", False)
    assert len(requests.stored_patches()) == 2


def test_it_gives_up_on_a_writer_that_always_wins(cluster, registry, relay):
    def annotate():
        annotations = {"example.com/count": str(next(counts))}
        merge(cluster, registry.objects["Deployment"], {"metadata": {"annotations": annotations}})

    counts = itertools.count()
    registry.edit(headless=True)
    result = fix("--yes", "--kubeconfig", relay(on_patch(annotate)))
    assert (result.status, outcomes(result), next(counts)) == (1, {"Deployment": "refused"}, 5)


def test_a_patch_that_is_dropped_on_its_way_is_sent_again(registry, relay):
    registry.edit(headless=True)
    result = fix("--yes", "--kubeconfig", relay(on_patch(hang_up, times=1)))
    assert (result.status, outcomes(result)) == (0, {"Deployment": "applied"})


def test_a_reverting_controller_is_named(registry, relay):
    def revert_after_the_patch(exchange):
        if any(writes) and "/devfileregistries/" in exchange.path:
            registry.write_name("gitops", "old")
        writes.append(is_write(exchange))

    writes = []
    registry.edit(telemetry={"registryName": "new"})
    result = fix("--yes", "--kubeconfig", relay(revert_after_the_patch))
    (entry,) = result.amiss
    assert (result.status, entry["outcome"], entry["revertedBy"]) == (1, "reverted", "gitops")


@pytest.mark.parametrize("policy", ["Sometimes", ["Always"]], ids=["invalid", "wrong type"])
def test_a_refusal_does_not_echo_the_object(make_registry, policy):
    registry = make_registry(spec={"telemetry": {"key": "hunter2"}})
    registry.edit(devfileIndex={"imagePullPolicy": policy})
    result = run("fix", "--yes", "-v", *NOW)
    assert result.status != 0 and "imagePullPolicy" in result.out
    assert "hunter2" not in result.out + result.err
    assert registry.live() == registry.objects["Deployment"]


def test_without_the_right_to_patch_it_names_that_right(cluster, namespace, registry, tmp_path):
    registry.edit(headless=True)
    kubeconfig = grant(cluster, namespace, tmp_path / "k", ("get list", "*"))
    result = fix("--yes", "--kubeconfig", kubeconfig)
    assert (result.status, outcomes(result)) == (2, {"Deployment": "refused"})
    assert 'cannot patch resource "deployments"' in result.err
