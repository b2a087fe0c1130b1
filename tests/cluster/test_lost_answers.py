"""Tests what `fix` reports when a patch's answer is lost, or a signal arrives."""

import signal
import threading

import pytest
from background import Background
from program import run
from registries import Requests
from stand_in import hang_up, is_write, refuse, stall

FIX = ("fix", "--yes", "--settle", "0s", "-o", "json")


def store_then(cluster, fault):
    """Have the real server store the patch, and give the client the fault as its answer."""

    def step(exchange):
        cluster.request("PATCH", exchange.path, exchange.body, exchange.headers["Content-Type"])
        fault(exchange)

    return step


def outcomes(result):
    return [entry["outcome"] for entry in result.amiss]


@pytest.mark.parametrize(
    "fault",
    [hang_up(), hang_up(after=b'{"kind": "Depl'), stall, refuse(504)],
    ids=["dropped", "cut", "stalled", "gateway timeout"],
)
def test_a_stored_patch_is_applied_and_not_sent_again(cluster, registry, relay, fault):
    def lose_the_answer(exchange):
        if is_write(exchange):
            writes.append(exchange.path)
            return store_then(cluster, fault)

    writes = []
    registry.edit(headless=True)
    result = run(*FIX, "--request-timeout", "4s", "--kubeconfig", relay(lose_the_answer))
    assert (result.status, outcomes(result), len(writes)) == (0, ["applied"], 1)
    assert registry.is_fresh()


def test_a_patch_that_arrives_late_is_applied(cluster, registry, relay):
    def deliver_with_the_second(exchange):
        if is_write(exchange):
            writes.append(exchange)
            if len(writes) == 1:
                return hang_up()
            store_then(cluster, lambda _: None)(writes[0])

    writes = []
    registry.edit(headless=True)
    result = run(*FIX, "--kubeconfig", relay(deliver_with_the_second))
    assert (result.status, outcomes(result), len(writes)) == (0, ["applied"], 2)


def test_a_patch_that_never_arrives_is_refused(registry, relay):
    registry.edit(headless=True)
    kubeconfig = relay(lambda exchange: hang_up() if is_write(exchange) else None)
    result = run(*FIX, "--kubeconfig", kubeconfig)
    assert (result.status, outcomes(result)) == (2, ["refused"])
    assert "is unchanged" in result.err and not registry.is_fresh()


def test_with_no_way_to_read_back_it_is_unknown(cluster, registry, relay):
    def go_dark(exchange):
        if is_write(exchange):
            writes.append(exchange.path)
            return store_then(cluster, hang_up())
        return refuse(401) if writes else None

    writes = []
    registry.edit(headless=True)
    result = run(*FIX, "--kubeconfig", relay(go_dark))
    assert (result.status, outcomes(result), len(writes)) == (2, ["unknown"], 1)
    assert "may have been stored" in result.amiss[0]["outcomeReason"]


def test_a_patch_that_is_undone_before_it_is_read_back_is_unknown(cluster, registry, relay):
    def undo(exchange):
        registry.write_name("gitops", "")
        hang_up()(exchange)

    registry.edit(telemetry={"registryName": "new"})
    kubeconfig = relay(lambda exchange: store_then(cluster, undo) if is_write(exchange) else None)
    result = run(*FIX, "--kubeconfig", kubeconfig)
    assert (result.status, outcomes(result)) == (2, ["unknown"])


def test_a_watch_reads_back_too(cluster, registry, relay):
    registry.edit(headless=True)
    lose = store_then(cluster, hang_up())
    kubeconfig = relay(lambda exchange: lose if is_write(exchange) else None)
    with Background(*FIX, "--watch", "--kubeconfig", kubeconfig) as job:
        events = [job.next_event() for _ in range(3)]
    found = [each["outcome"] for event in events for each in event["objects"] if "outcome" in each]
    assert (found, events[-1]["verdict"]) == (["applied"], "in-sync")


# ---- Signals ----


@pytest.mark.parametrize(
    ("number", "is_answered", "second"),
    [(signal.SIGINT, True, "applied"), (signal.SIGTERM, False, "unknown")],
)
def test_a_signal_stops_the_patches_and_not_the_report(
    make_registry, relay, number, is_answered, second
):
    def signal_during_the_second_patch(exchange):
        if is_write(exchange) and "/b-" in exchange.path:
            has_started.wait(60)
            job.process.send_signal(number)
            return None if is_answered else stall

    has_started = threading.Event()
    registries = [make_registry(name).edit(headless=True) for name in "abc"]
    with Background(*FIX, "--kubeconfig", relay(signal_during_the_second_patch)) as job:
        has_started.set()
        result = job.finish()
    assert (result.status, outcomes(result)) == (2, ["applied", second, "withheld"])
    assert [each.is_fresh() for each in registries] == [True, is_answered, False]
    assert "stopped by a signal" in result.json["errors"][-1]


def test_a_signal_ends_the_wait_for_a_rollout(cluster, registry):
    registry.edit(headless=True)
    requests = Requests(cluster)
    with Background(*FIX, "--wait", "1h") as job:
        job.wait_for(lambda: requests("create", "events"))
        result = job.terminate()
    assert (result.status, outcomes(result)) == (2, ["applied"])
