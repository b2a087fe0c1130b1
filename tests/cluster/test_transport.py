"""Discovery, lists, patches and watches, and how each meets a server's faults."""

import gzip
import itertools
import json
import socket
import time

import pytest
from client_probe import CONFIG_MAPS, DEPLOYMENTS, SECRETS
from control_plane import wait_until
from stand_in import answer, hang_up, never_end, page, refuse

ENV = "/spec/template/spec/containers/0/env"
AN_OBJECT = {"metadata": {"name": "a"}}


def make(cluster, target, namespace, name, labels=None, annotations=None, **fields):
    metadata = {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations}
    kind = {"apiVersion": target["apiVersion"], "kind": target["kind"]}
    return cluster.create(kind | {"metadata": metadata} | fields)


def make_many(cluster, namespace, count):
    names = [f"map-{number:03}" for number in range(count)]
    for name in names:
        make(cluster, CONFIG_MAPS, namespace, name, data={"filler": "x" * 4000})
    return names


@pytest.fixture
def probe(connect):
    return connect()


@pytest.fixture
def maps(namespace):
    return CONFIG_MAPS | {"namespace": namespace}


@pytest.fixture
def deployment(cluster, namespace):
    container = {"name": "c", "image": "i", "env": [{"name": "PASSWORD", "value": "hunter2"}]}
    template = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [container]}}
    spec = {"selector": {"matchLabels": {"app": "a"}}, "template": template}
    make(cluster, DEPLOYMENTS, namespace, "web", spec=spec)
    return DEPLOYMENTS | {"namespace": namespace, "name": "web"}


@pytest.fixture
def widgets(cluster, namespace):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    versions = [
        {"name": name, "served": True, "storage": name == "v1", "schema": schema}
        for name in ("v1alpha1", "v1")
    ]
    names = {"plural": "widgets", "kind": "Widget", "shortNames": ["wd"]}
    spec = {"group": "transport.test", "scope": "Namespaced", "names": names, "versions": versions}
    crds = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
    cluster.install_crd(crds | {"metadata": {"name": "widgets.transport.test"}, "spec": spec})
    kind = {"apiVersion": "transport.test/v1", "kind": "Widget", "plural": "widgets"}
    return kind | {"namespace": namespace}


@pytest.fixture
def scripted(connect, stand_in):
    """A stand-in server, and a client of it."""

    def start(*script, timeout=60):
        server = stand_in(*script)
        return server, connect("--timeout", str(timeout), server=server.url)

    return start


# ---- Discovery ----


@pytest.mark.usefixtures("widgets")
def test_both_forms_of_discovery_agree(cluster, probe, scripted):
    def in_key_order(resources):
        return sorted(resources, key=lambda resource: (resource["apiVersion"], resource["plural"]))

    def widget_versions(resources):
        return [each["apiVersion"] for each in resources if each.get("shortNames") == ["wd"]]

    wait_until(lambda: len(widget_versions(probe.ask("discover").result)) == 2)
    before = len(cluster.audit_events())
    aggregated = probe.ask("discover").result
    assert len(cluster.audit_events()) - before == 2
    node = {"apiVersion": "v1", "kind": "Node", "plural": "nodes", "singular": "node"}
    assert node | {"shortNames": ["no"], "namespaced": False} in aggregated

    _, old = scripted(lambda exchange: exchange.answer(cluster.request("GET", exchange.path)))
    legacy = old.ask("discover").result
    assert in_key_order(legacy) == in_key_order(aggregated)
    preferred_first = ["transport.test/v1", "transport.test/v1alpha1"]
    assert widget_versions(legacy) == widget_versions(aggregated) == preferred_first


def test_a_broken_group_is_marked_unavailable(scripted):
    group = {"metadata": {"name": "g"}, "versions": [{"version": "v1", "freshness": "Stale"}]}
    _, probe = scripted(
        answer({"kind": "APIVersions", "versions": ["v1"]}),
        refuse(503),
        refuse(503),
        answer({"kind": "APIGroupDiscoveryList", "items": [group]}),
    )
    expected = [{"apiVersion": name, "unavailable": True} for name in ("v1", "g/v1")]
    assert probe.ask("discover").result == expected


# ---- Reading ----


def test_a_list_takes_one_request_a_page(cluster, connect, namespace, maps, monkeypatch):
    names = make_many(cluster, namespace, 7)
    monkeypatch.setenv("SPECDRIFT_PAGE_SIZE", "3")
    result = connect().ask("list", maps)
    assert result.names == names and result.result.isdigit()
    assert {event["object"]["kind"] for event in result.events} == {"ConfigMap"}
    requests = [event for event in cluster.audit_events() if namespace in event["requestURI"]]
    assert len(requests) == 3 and requests[0]["userAgent"].startswith("specdrift/1.")


def test_threads_list_through_one_client(cluster, probe, namespace, maps):
    make_many(cluster, namespace, 50)  # Enough for the server to compress.
    probe.send("list", maps, threads=6)
    answers = [probe.answer() for _ in range(6)]
    assert {each.reply for each in answers} == {"ok"}
    assert sum(len(each.events) for each in answers) == 6 * 50


def test_selectors(cluster, probe, namespace, maps):
    for name in "abc":
        make(cluster, CONFIG_MAPS, namespace, name, labels={"x.test/n": name})
    assert probe.ask("list", maps, labels="x.test/n in (a, c)").names == ["a", "c"]
    assert probe.ask("list", maps, name="b").names == ["b"]
    odd = probe.ask("list", maps, name="b,metadata.name=b&limit=1")
    assert (odd.reply, odd.names) == ("ok", [])
    assert probe.ask("list", maps, labels="((").reply == "refused"


def test_metadata_only_keeps_the_kind_and_never_the_data(cluster, probe, namespace):
    applied = {"kubectl.kubernetes.io/last-applied-configuration": "aHVudGVyMg=="}
    secrets = SECRETS | {"namespace": namespace, "metadataOnly": True}
    before = probe.ask("list", secrets).result
    make(cluster, SECRETS, namespace, "s", annotations=applied, data={"k": "aHVudGVyMg=="})
    got, [listed] = probe.ask("get", secrets, name="s").result, probe.ask("list", secrets).events
    probe.send("watch", secrets, version=before)
    watched = probe.next_line()
    probe.process.terminate()
    assert listed["kind"] == watched["kind"] == "Secret"
    for secret in (got, listed["object"], watched["object"]):
        assert (secret["apiVersion"], secret["kind"]) == ("v1", "Secret")
        assert secret["metadata"]["name"] == "s" and "aHVudGVyMg" not in json.dumps(secret)


def test_what_is_missing_is_not_found(probe, maps):
    assert probe.ask("get", maps, name="odd name?x=1#").reply == "not found"
    assert probe.ask("list", maps, apiVersion="none.test/v1").reply == "not found"


@pytest.mark.parametrize("field", ["name", "namespace", "plural", "apiVersion"])
def test_a_name_cannot_lead_to_another_path(scripted, field):
    server, probe = scripted(answer(AN_OBJECT))
    for name in ("..", "a/../../b", "%2e%2e"):
        assert "may not" in probe.ask("get", CONFIG_MAPS | {"name": "a", field: name}).message
    assert server.requests == []


def test_forbidden_names_the_right_that_is_needed(cluster, connect, namespace, deployment):
    probe = connect(user={"token": cluster.token, "as": "nobody"})
    for verb in ("get", "list", "watch", "patch"):
        result = probe.ask(verb, deployment, patch="[]")
        assert result.reply == "forbidden"
        assert f'User "nobody" cannot {verb} resource "deployments"' in result.message
        assert f'in the namespace "{namespace}"' in result.message
    assert "at the cluster scope" in probe.ask("list", DEPLOYMENTS).message


def test_an_unparsable_object_does_not_hide_its_neighbours(cluster, connect, namespace, widgets):
    probe = connect("--timeout", "4")
    before = probe.ask("list", widgets).result
    make(cluster, widgets, namespace, "a", spec={"n": 10**19})
    make(cluster, widgets, namespace, "b")
    for result in (probe.ask("list", widgets), probe.ask("watch", widgets, version=before)):
        assert (result.reply, result.names) == ("ok", ["a", "b"])
    assert "too large" in probe.ask("get", widgets, name="a").message


def test_requests_share_a_connection_and_keep_the_servers_path(connect, stand_in):
    packed = gzip.compress(json.dumps({"metadata": {}, "items": [AN_OBJECT]}).encode())
    server = stand_in(page(token="a+b="), answer(packed, headers={"Content-Encoding": "gzip"}))
    assert connect(server=f"{server.url}/k8s/").ask("list", CONFIG_MAPS).names == ["a"]
    first, second = server.requests
    assert second["path"] == "/k8s/api/v1/configmaps?limit=500&continue=a%2Bb%3D"
    assert first["connection"] == second["connection"]
    assert first["headers"]["Accept-Encoding"] == "gzip"


@pytest.mark.parametrize("body", [b"", b"{}", b"<html>hunter2</html>", b'{"items": ['])
def test_a_strange_success_is_not_an_empty_cluster(scripted, body):
    _, probe = scripted(answer(body))
    for action in ("list", "get", "discover"):
        result = probe.ask(action, CONFIG_MAPS, name="a")
        assert result.reply == "failed" and "hunter2" not in result.message


# ---- Patching ----


def patch(probe, target, *operations, **fields):
    keys = ("op", "path", "value")
    text = json.dumps([dict(zip(keys, operation, strict=True)) for operation in operations])
    return probe.ask("patch", target, patch=text, **fields)


def test_a_patch_is_written_as_specdrift_unless_it_is_a_dry_run(probe, deployment):
    scale = [("test", "/metadata/generation", 1), ("replace", "/spec/replicas", 3)]
    assert patch(probe, deployment, *scale, dryRun=True).result["spec"]["replicas"] == 3
    assert probe.ask("get", deployment).result["spec"]["replicas"] == 1

    assert patch(probe, deployment, *scale).reply == "ok"
    live = probe.ask("get", deployment).result
    assert live["spec"]["replicas"] == 3
    assert "specdrift" in [entry["manager"] for entry in live["metadata"]["managedFields"]]


def test_failed_guards_are_stale(probe, deployment):
    assert patch(probe, deployment, ("test", "/metadata/generation", 9)).reply == "stale"
    assert patch(probe, deployment, ("replace", "/metadata/resourceVersion", "1")).reply == "stale"
    assert patch(probe, deployment | {"name": "gone"}).reply == "not found"


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        (("replace", f"{ENV}/0/name", 5), "cannot unmarshal number"),
        (("replace", "/spec/selector/matchLabels/app", "hunter2"), "field is immutable"),
        (("replace", "/spec/template/spec/dnsPolicy", "hunter2"), '"ClusterFirst"'),
        (("add", "/metadata/labels", {"a": 'hunter2": hunter2'}), "metadata.labels: Invalid"),
    ],
)
def test_a_refusal_gives_the_cause_and_no_value(probe, deployment, operation, cause):
    result = patch(probe, deployment, operation)
    assert result.reply == "refused" and cause in result.message
    assert "hunter2" not in result.message and "PASSWORD" not in result.message


def test_a_volume_that_may_not_grow_is_refused_and_not_forbidden(cluster, probe, namespace):
    claims = {"apiVersion": "v1", "kind": "PersistentVolumeClaim"}
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    make(cluster, claims, namespace, "data", spec=spec)
    status = cluster.path("v1", claims["kind"], "data", namespace) + "/status"
    cluster.request("PATCH", status, {"status": {"phase": "Bound"}}, "application/merge-patch+json")

    claim = claims | {"plural": "persistentvolumeclaims", "namespace": namespace, "name": "data"}
    result = patch(probe, claim, ("replace", "/spec/resources/requests/storage", "2Gi"))
    assert result.reply == "refused" and "must support resize" in result.message


# ---- Watching ----


def test_a_watch_resumes_where_it_ended(cluster, connect, namespace, maps):
    probe = connect("--timeout", "4")
    listed = probe.ask("list", maps).result
    make(cluster, CONFIG_MAPS, namespace, "a")
    first = probe.ask("watch", maps, version=listed)
    assert (first.reply, first.names) == ("ok", ["a"])

    cluster.request("DELETE", cluster.path("v1", "ConfigMap", "a", namespace))
    second = probe.ask("watch", maps, version=first.result)
    assert [(event["event"], event["name"]) for event in second.events] == [("deleted", "a")]
    assert int(listed) < int(first.result) < int(second.result)


def test_a_watch_from_an_expired_version_is_stale(probe, widgets):
    assert probe.ask("list", widgets).reply == "ok"
    assert probe.ask("watch", widgets, version="1").reply == "stale"


def test_a_bookmark_only_moves_the_version(scripted):
    bookmark = {"type": "BOOKMARK", "object": {"metadata": {"resourceVersion": "9"}}}
    server, probe = scripted(hang_up(after=json.dumps(bookmark).encode() + b'\n{"type": "ADD'))
    result = probe.ask("watch", CONFIG_MAPS, version="5")
    assert (result.reply, result.result, result.events) == ("ok", "9", [])
    assert "allowWatchBookmarks=true" in server.requests[0]["path"]


def test_a_watch_makes_one_attempt(scripted):
    server, probe = scripted(refuse(503))
    assert probe.ask("watch", CONFIG_MAPS, version="5").reply == "failed"
    assert len(server.requests) == 1


def test_stopping_ends_a_watch(cluster, probe, namespace, maps):
    probe.send("watch", maps, version=probe.ask("list", maps).result)
    make(cluster, CONFIG_MAPS, namespace, "a")
    probe.next_line()
    start = time.monotonic()
    probe.process.terminate()
    assert probe.answer().reply == "ok"
    assert time.monotonic() - start < 20  # Left alone, it would last for 60.


# ---- Faults ----


def test_a_frozen_server_meets_deadlines(cluster, connect, namespace, maps):
    probe = connect("--timeout", "4")
    probe.send("watch", maps, version=probe.ask("list", maps).result)
    make(cluster, CONFIG_MAPS, namespace, "a")
    probe.next_line()
    cluster.freeze()
    try:
        watch, listing = probe.answer(), probe.ask("list", maps)
    finally:
        cluster.thaw()
    assert watch.reply == "ok" and watch.seconds < 20
    assert listing.reply == "failed" and listing.seconds < 20
    assert probe.ask("list", maps).names == ["a"]


def test_a_server_killed_in_a_list_gives_no_partial_success(
    cluster, connect, namespace, maps, monkeypatch
):
    names = make_many(cluster, namespace, 60)
    monkeypatch.setenv("SPECDRIFT_PAGE_SIZE", "2")
    probe = connect("--timeout", "3")
    probe.send("list", maps)
    probe.next_line()  # The list cannot finish until we read on, as it is more than a pipe holds.
    cluster.kill_server()
    try:
        result = probe.answer()
    finally:
        cluster.start_server()
    assert result.reply == "failed" and cluster.url in result.message
    assert probe.ask("list", maps).names == names


def test_a_refused_connection_fails_quickly(connect):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = connect(server=f"https://127.0.0.1:{deaf.getsockname()[1]}").ask("discover")
    assert result.reply == "failed" and result.seconds < 7  # All six attempts would take 7.75.


def test_passing_faults_are_retried(scripted):
    half = b'{"metadata": {}, "items": [{"metadata": {"name": "b"}}, {"meta'
    _, probe = scripted(refuse(500), page("a", token="t"), hang_up(after=half), page("b", "c"))
    result = probe.ask("list", CONFIG_MAPS)
    assert (result.reply, result.names) == ("ok", ["a", "b", "b", "c"])


def test_a_patch_is_resent_after_the_wait_that_the_server_asks_for(scripted):
    server, probe = scripted(answer(b"slow", 429, {"Retry-After": 1}), answer(AN_OBJECT))
    result = probe.ask("patch", CONFIG_MAPS, name="a", patch="[]")
    assert result.reply == "ok" and result.seconds >= 1
    assert [request["body"] for request in server.requests] == [b"[]"] * 2


@pytest.mark.parametrize(
    "fault",
    [hang_up(), hang_up(after=b"{"), refuse(504), answer(b"<html>"), answer({})],
    ids=["dropped", "cut", "gateway timeout", "not JSON", "no object"],
)
def test_a_patch_that_may_have_been_stored_is_not_resent(scripted, fault):
    server, probe = scripted(answer(AN_OBJECT), fault, answer(AN_OBJECT))
    assert probe.ask("get", CONFIG_MAPS, name="a").reply == "ok"  # It leaves a connection open.
    assert probe.ask("patch", CONFIG_MAPS, name="a", patch="[]").reply == "unknown"
    assert len(server.requests) == 2


def test_a_dry_run_is_resent(scripted):
    _, probe = scripted(hang_up(), refuse(504), answer(AN_OBJECT))
    assert probe.ask("patch", CONFIG_MAPS, name="a", patch="[]", dryRun=True).reply == "ok"


def test_retries_end_with_the_timeout(scripted):
    server, probe = scripted(refuse(503, "etcd is down"), timeout=3)
    assert "503: etcd is down" in probe.ask("discover").message
    assert len(server.requests) in (2, 3, 4)
    server, probe = scripted(answer(b"", 429, {"Retry-After": 3600}))
    assert "429" in probe.ask("discover").message
    assert len(server.requests) == 1


def test_an_expired_page_token_starts_over_a_few_times(scripted):
    expired = refuse(410, "too old", metadata={"continue": "inconsistent"})
    server, probe = scripted(page("a", token="t"), expired, page("a", "b"))
    result = probe.ask("list", CONFIG_MAPS)
    assert [event.get("name", event["event"]) for event in result.events] == ["a", "restart", *"ab"]
    assert "continue" not in server.requests[2]["path"]

    server, probe = scripted(*[page(token="t"), expired] * 9)
    assert probe.ask("list", CONFIG_MAPS).reply == "failed"
    assert len(server.requests) == 8


@pytest.mark.parametrize(
    ("action", "start", "filler", "limit"),
    [
        ("get", b'{"a": "', b"x", "16 MiB"),
        ("watch", b'{"type": "', b"x", "16 MiB"),
        ("list", b'{"items": [{"a": "', b"x", "MiB"),
        ("list", b'{"items": [', b'{"metadata":{"name":"a"}}' + b" " * 65536 + b",", "512 MiB"),
        ("list", b'{"items": [', b'{"metadata":{"name":"a"}},', "1000000 objects"),
    ],
    ids=["answer", "event", "item", "page", "objects"],
)
def test_an_endless_body_is_cut_off(scripted, action, start, filler, limit):
    server, probe = scripted(never_end(start, filler))
    result = probe.ask(action, CONFIG_MAPS, name="a", quiet=True)
    assert result.reply == "failed" and limit in result.message
    assert len(server.requests) == 1


def test_endless_pages_are_cut_off(scripted):
    _, probe = scripted(page(token="same"))
    assert "same page token" in probe.ask("list", CONFIG_MAPS).message
    numbers = itertools.count()
    _, probe = scripted(lambda exchange: page(token=str(next(numbers)))(exchange))
    assert "10000 pages" in probe.ask("list", CONFIG_MAPS).message
