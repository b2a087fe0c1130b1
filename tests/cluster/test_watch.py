"""`audit --watch` and `fix --watch`."""

import json
import threading
import time

import pytest
from background import Background
from program import run
from registries import APICURIO, DEFAULT_SPECS, DEVFILE, Requests, grant, merge
from stand_in import answer, hang_up

SIDECAR = {"name": "sidecar", "image": "example.com/mesh:1"}


def watch(command, *flags):
    return Background(command, "--watch", "-o", "json", "--settle", "0s", *flags)


def next_verdict(job):
    event = job.next_event()
    return event["name"], event["verdict"]


def next_outcome(job):
    """The entry of the next object that was patched, or that was not."""
    while True:
        for entry in job.next_event()["objects"]:
            if "outcome" in entry:
                return entry


def is_watch(exchange, plural):
    return f"/{plural}?" in exchange.path and "watch" in exchange.query


def read_report(path):
    return json.loads(path.read_text()) if path.exists() else {"summary": {}, "errors": []}


# ---- audit ----


def test_a_line_for_each_change_of_verdict(namespace, registry):
    with Background("audit", "--watch", "--settle", "0s") as job:
        assert f"in-sync   DevfileRegistry {namespace}/catalog" in job.next_line()
        registry.write_pod("mesh", containers=[SIDECAR])  # No change of verdict, and so no line.
        registry.edit(telemetry={"registryName": "new"})
        line = job.next_line()
        assert "drifted" in line and "env[REGISTRY_NAME]" in line
        registry.write_name("manager", "new")
        assert "in-sync" in job.next_line()
        registry.delete()
        assert "deleted" in job.next_line()
        result = job.terminate()
    assert (result.status, result.err, len(result.out.splitlines())) == (0, "", 4)


def test_the_output_file_is_kept_current(make_registry, tmp_path):
    report = tmp_path / "report.json"
    first = make_registry("first")
    with watch("audit", "--output-file", report) as job:
        assert next_verdict(job) == ("first", "in-sync")
        job.wait_for(lambda: read_report(report)["summary"].get("inSync") == 1)
        first.edit(headless=True)
        job.wait_for(lambda: read_report(report)["summary"]["drifted"] == 1)
        first.delete()
        assert next_verdict(job) == ("first", "drifted")
        last = job.next_event()
        assert (last["verdict"], last["context"], last["spec"]) == ("skipped", "test", "devfile")
        assert job.terminate().status == 0
    assert read_report(report)["resources"] == []


def test_drift_within_the_settling_time_is_not_announced(make_registry):
    passing, witness = make_registry("passing"), make_registry("witness")
    with watch("audit", "--settle", "1h") as job:
        assert [next_verdict(job)[1], next_verdict(job)[1]] == ["in-sync", "in-sync"]
        passing.edit(headless=True)
        witness.delete()  # The same stream brings this after the edit.
        assert next_verdict(job) == ("witness", "skipped")


def test_many_resources_all_get_a_verdict(cluster, namespace, operators, admin):
    for number in range(400):
        metadata = {"name": f"r{number}", "namespace": namespace}
        resource = {"apiVersion": DEVFILE[0], "kind": DEVFILE[1], "metadata": metadata}
        cluster.create(resource | {"spec": DEFAULT_SPECS[DEVFILE]})
    with Background("audit", "--watch", "--settle", "0s") as job:
        job.wait_for(lambda: len(job.lines) == 400)
        assert job.terminate().out.count(" drifted ") == 400


EXPIRED = {"type": "ERROR", "object": {"kind": "Status", "code": 410, "reason": "Expired"}}


@pytest.mark.parametrize(
    ("fault", "lists"),
    [
        (hang_up(), 1),
        (hang_up(b'{"type": "ADD'), 1),
        (answer(f"{json.dumps(EXPIRED)}\n".encode()), 2),
    ],
    ids=["dropped", "dropped in an event", "expired"],
)
def test_nothing_is_missed_across_a_broken_stream(cluster, registry, relay, fault, lists):
    def break_the_first_stream(exchange):
        if is_watch(exchange, "services") and not has_broken.is_set():
            has_broken.set()
            may_break.wait(60)
            return fault

    has_broken, may_break = threading.Event(), threading.Event()
    requests = Requests(cluster)
    with watch("audit", "--kubeconfig", relay(break_the_first_stream)) as job:
        assert next_verdict(job) == ("catalog", "in-sync")
        registry.delete("Service")
        may_break.set()
        assert next_verdict(job) == ("catalog", "drifted")
    assert len(requests("list", "services")) == lists


def test_a_frozen_server_is_noticed_and_outlasted(cluster, registry, tmp_path):
    report = tmp_path / "report.json"
    registry.edit(headless=True)
    with watch("audit", "--request-timeout", "3s", "--output-file", report) as job:
        assert next_verdict(job) == ("catalog", "drifted")
        cluster.freeze()
        try:
            job.wait_for(lambda: any("cannot list" in e for e in read_report(report)["errors"]))
        finally:
            cluster.thaw()
        job.wait_for(lambda: not read_report(report)["errors"])
        assert len(job.lines) == 1  # The verdict stood throughout.
        registry.catch_up()
        assert next_verdict(job) == ("catalog", "in-sync")


def test_without_the_right_to_watch_it_says_so_once_and_lists(
    cluster, namespace, registry, tmp_path
):
    kubeconfig = grant(cluster, namespace, tmp_path / "k", ("get list", "*"))
    requests = Requests(cluster)
    with watch("audit", "--kubeconfig", kubeconfig) as job:
        assert next_verdict(job) == ("catalog", "in-sync")
        job.wait_for(lambda: len(requests("list", "deployments")) > 1)
        registry.edit(headless=True)
        assert next_verdict(job) == ("catalog", "drifted")
        assert job.terminate().err.count('cannot watch resource "deployments"') == 1


# ---- fix ----


def test_fix_needs_yes(registry):
    result = run("fix", "--watch")
    assert result.status == 2 and "--yes" in result.err


def test_headless_through_all_its_values_and_a_restart(cluster, registry):
    def set_headless(value, needs_patch=True):
        registry.edit(headless=value)
        if needs_patch:
            assert next_outcome(job)["outcome"] == "applied"
            assert next_verdict(job) == ("catalog", "in-sync")
        spec = registry.live()["spec"]
        containers = spec["template"]["spec"]["containers"]
        assert containers.pop(0)["name"] == "sidecar"
        assert spec == registry.fresh()

    registry.write_pod("mesh", containers=[SIDECAR])
    requests = Requests(cluster)
    with watch("fix", "--yes") as job:
        assert next_verdict(job) == ("catalog", "in-sync")
        set_headless(True)
        set_headless(False)
        cluster.kill_server()
        cluster.start_server()
        set_headless(True)
        set_headless(None)
        for value in [False, None] * 50:
            registry.edit(headless=value)
        set_headless(False, needs_patch=False)
        registry.delete()
        assert next_verdict(job) == ("catalog", "skipped")
        assert job.terminate().status == 0
    assert len(requests.stored_patches()) == 4


def test_it_stops_at_the_second_revert_until_the_resource_changes(cluster, registry):
    registry.edit(telemetry={"registryName": "new"})
    requests = Requests(cluster)
    with watch("fix", "--yes") as job:
        for sequel in ("; backing off for 2 s", " again, so it will not be patched until"):
            assert next_outcome(job)["outcome"] == "applied"
            registry.write_name("gitops", "old")
            entry = next_outcome(job)
            assert (entry["outcome"], entry["revertedBy"]) == ("reverted", "gitops")
            assert entry["outcomeReason"].startswith(f"gitops changed it back{sequel}")
        time.sleep(3)  # The backoff is over by now.
        merge(cluster, registry.objects["Service"], {"spec": {"selector": {"app": "other"}}})
        assert next_outcome(job)["kind"] == "Service"
        assert len(requests.stored_patches()) == 3 and not registry.is_fresh()
        registry.edit(headless=True)
        assert next_outcome(job)["outcome"] == "applied" and registry.is_fresh()


def test_a_revert_within_one_generation_is_seen(cluster, make_registry):
    def spoil_a_label():
        merge(
            cluster, registry.objects["Deployment"], {"metadata": {"labels": {key: "x"}}}, "gitops"
        )

    registry = make_registry(kind=APICURIO)
    key = "apicur.io/name"
    spoil_a_label()
    with watch("fix", "--yes") as job:
        assert next_outcome(job)["outcome"] == "applied"
        spoil_a_label()
        assert next_outcome(job)["outcome"] == "reverted"


def test_a_revert_comes_with_the_specs_advice(cluster, make_registry):
    registry = make_registry(kind=APICURIO).edit(deployment={"replicas": 2})
    advice = run("specs", "apicurio", "-o", "json").json["revertAdvice"].strip()
    with watch("fix", "--yes") as job:
        assert next_outcome(job)["outcome"] == "applied"
        merge(cluster, registry.objects["Deployment"], {"spec": {"replicas": 1}}, "manager")
        assert next_outcome(job)["outcomeReason"].endswith(f". {advice}")


def test_it_does_not_patch_for_a_resource_that_has_moved_on(cluster, registry, relay):
    def hold_the_resources_stream(exchange):
        if is_watch(exchange, "devfileregistries"):
            may_flow.wait(60)

    may_flow = threading.Event()
    requests = Requests(cluster)
    with watch("fix", "--yes", "--kubeconfig", relay(hold_the_resources_stream)) as job:
        assert next_verdict(job) == ("catalog", "in-sync")
        registry.edit(telemetry={"registryName": "new"}).catch_up()
        assert next_verdict(job) == ("catalog", "drifted")
        may_flow.set()
        assert next_verdict(job) == ("catalog", "in-sync")
    assert requests.stored_patches() == []


def test_a_destructive_patch_is_withheld_and_said_once(make_registry):
    registry = make_registry(spec={"storage": {"enabled": True}}).edit(storage=None)
    with watch("fix", "--yes") as job:
        assert next_outcome(job)["outcome"] == "withheld"
        registry.delete("Service")
        registry.delete()
        assert next_verdict(job) == ("catalog", "skipped")
    assert registry.live() == registry.objects["Deployment"]


# ---- --listen ----


def test_the_metrics_follow_the_cluster(registry):
    def has_drifted(value):
        return (
            f'name="catalog"}} {value}\n# HELP specdrift_resource_blocked' in job.get("/metrics")[1]
        )

    with watch("audit", "--listen", "127.0.0.1:0") as job:
        assert job.get("/healthz") == (200, "ok\n")
        job.wait_for(lambda: has_drifted(0))
        registry.edit(headless=True)
        job.wait_for(lambda: has_drifted(1))
        assert (job.get("/")[0], job.get("/metrics", "DELETE")[0]) == (404, 405)
        port = job.err.split()[-1]
        taken = run("audit", "--watch", "--listen", f"127.0.0.1:{port}")
        assert taken.status == 2 and "already in use" in taken.err
        assert job.terminate().status == 0


@pytest.mark.parametrize("address", ["9464", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:http"])
def test_an_address_needs_a_port(address, admin):
    result = run("audit", "--watch", "--listen", address)
    assert result.status == 2 and "give HOST:PORT" in result.err
