"""An operator gets what it looks for, although its resource does not name it."""

import base64
import hashlib
import json
import textwrap

import pytest
import yaml
from program import execute, run
from sandboxes import GALLERY, OPERATOR
from test_stand_ins import crd_of, made

PRELUDE = f"""
import base64, hashlib, sys
sys.path.insert(0, {str(OPERATOR)!r})
import derive, gallery
def run(self):
    api, spec, resource = self.api, self.spec, self.gallery
    here = "namespaces/" + resource["metadata"]["namespace"]
    def found(suffix="-found", **data):
        return self.write(derive.owned(resource, "v1", "ConfigMap", suffix, data=data))
    def say(**status):
        api.call("PATCH", gallery.path_to(resource) + "/status", dict(status=status))
    if not self.status.get("a"):
        say(a=1)
"""


def crd(group, kind, scope="Namespaced", plural=None):
    definition = crd_of(group, kind)
    definition["spec"]["scope"] = scope
    if plural:
        definition["spec"]["names"]["plural"] = plural
        definition["metadata"]["name"] = f"{plural}.{group}"
    return definition


CRDS = [
    crd("example.com", "Gallery", plural="galleries"),
    crd("config.example", "Site", "Cluster"),
    crd("config.example", "Album"),
]


def placed(api_version, kind, name, namespace="default", labels=None, **content):
    item = made(api_version, kind, name, **content)
    item["metadata"] |= {"namespace": namespace, "labels": labels or {}}
    return item


def gallery(namespace="default", **spec):
    return placed("example.com/v1", "Gallery", "holiday", namespace, spec=spec)


def owned(owner, item):
    reference = {key: owner[key] for key in ("apiVersion", "kind")}
    item["metadata"]["ownerReferences"] = [reference | {"name": owner["metadata"]["name"]}]
    return item


def found(**data):
    return owned(gallery(), placed("v1", "ConfigMap", "holiday-found", data=data))


@pytest.fixture
def specdrift(tmp_path):
    def saved(name, objects):
        (tmp_path / name).write_text(json.dumps(made("v1", "List", items=objects)))
        return tmp_path / name

    def run_on(command, body, objects, *flags, crds=CRDS, program=None):
        """`body` is what the Gallery operator does in each pass. With none, no operator runs."""
        words = [command, "-f", saved("live.json", objects), "-o", "json", *flags]
        if body or program:
            program = program or (
                PRELUDE
                + textwrap.indent(textwrap.dedent(body), "    ")
                + "\ngallery.Pass.run = run\ngallery.main()"
            )
            words += ["--crd", saved("crds.json", crds), "--", *GALLERY[:-1], "-c", program]
        return run(*words, cwd=OPERATOR)

    return run_on


def verdicts(result):
    return [each["verdict"] for each in result.json["resources"]]


SEEKING = """
site = api.find("/apis/config.example/v1/sites/cluster")
by_label = "?labelSelector=for%20in%20%28holiday%2Crest%29%2C%21old"
maps = api.call("GET", f"/api/v1/{here}/configmaps{by_label}")["items"]
album = maps and api.find(f"/apis/config.example/v1/{here}/albums/holiday-album")
policy = api.find("/api/v1/namespaces/system/configmaps/policy")
cache = api.call("GET", "/api/v1/configmaps")["items"]
def cached(namespace, name):
    names = [(each["metadata"]["namespace"], each["metadata"]["name"]) for each in cache]
    return str((namespace, name) in names)
found(
    domain=site["status"]["domain"] if site else "",
    maps=" ".join(each["metadata"]["name"] for each in maps),
    album=album["status"]["size"] if album else "",
    policy=policy["data"]["rule"] if policy else "",
    cached=cached("default", "theirs") + cached(**spec["theme"]),
)
"""


def test_inputs_are_found_by_label_by_rule_elsewhere_and_in_a_cache(specdrift):
    objects = [
        gallery(theme={"namespace": "themes", "name": "dark"}),
        made("config.example/v1", "Site", "cluster", status={"domain": "apps.example"}),
        placed("config.example/v1", "Album", "holiday-album", status={"size": "large"}),
        placed("v1", "ConfigMap", "ours", labels={"for": "holiday"}),
        placed("v1", "ConfigMap", "former", labels={"for": "holiday", "old": "yes"}),
        placed("v1", "ConfigMap", "theirs", labels={"for": "work"}),
        placed("v1", "ConfigMap", "policy", "system", data={"rule": "strict"}),
        placed("v1", "ConfigMap", "dark", "themes"),
    ]
    result = specdrift("render", SEEKING, objects)
    assert (result.status, result.err) == (0, "")
    assert [each["data"] for each in result.json["items"]] == [
        {"domain": "apps.example", "maps": "ours", "album": "large"}
        | {"policy": "strict", "cached": "TrueTrue"}
    ]


READING = """
api.call("GET", f"/api/v1/{here}/configmaps")
site = api.find("/apis/config.example/v1/sites/cluster")
found(**{site["spec"]["domain"] if site else "none": "served"})
"""


def test_an_input_that_cannot_be_had_is_never_drift(specdrift):
    result = specdrift("audit", READING, [gallery(), found(**{"apps.example": "served"})])
    assert verdicts(result) == ["unchecked"]
    assert "the operator reads the Site cluster, which could not be read" in result.out


def test_a_recording_depends_only_on_the_inputs_that_were_used(specdrift, tmp_path):
    def audit(body, domain, unrelated):
        site = made("config.example/v1", "Site", "cluster", spec={"domain": domain})
        other = placed("v1", "ConfigMap", "unrelated", data={"a": unrelated})
        objects = [gallery(), found(**{"old.example": "served"}), site, other]
        return verdicts(specdrift("audit", body, objects, "--recordings", tmp_path / "kept"))

    assert audit(READING, "apps.example", "1") == ["drifted"]
    assert audit(None, "apps.example", "2") == ["drifted"]
    assert audit(None, "old.example", "1") == ["unchecked"]


PLUGGING = """
maps = api.call("GET", f"/api/v1/{here}/configmaps?labelSelector=plugin")["items"]
limits = api.find(f"/api/v1/{here}/configmaps/limits")
found(plugins=" ".join(each["metadata"]["name"] for each in maps), limited=str(bool(limits)))
"""


def test_a_recording_is_outdated_when_a_search_finds_something_else(specdrift, tmp_path):
    def audit(body, *names):
        labels = {"limits": {}, "unrelated": {}}
        maps = [
            placed("v1", "ConfigMap", name, labels=labels.get(name, {"plugin": "yes"}))
            for name in names
        ]
        objects = [gallery(), found(plugins="crop", limited="False"), *maps]
        flags = "--complete", "--recordings", tmp_path / "kept"
        return verdicts(specdrift("audit", body, objects, *flags, crds=CRDS[:1]))

    assert audit(PLUGGING, "crop") == ["in-sync"]
    assert audit(None, "crop", "unrelated") == ["in-sync"]
    assert audit(None, "crop", "zoom") == ["unchecked"]
    assert audit(None, "crop", "limits") == ["unchecked"]
    assert audit(None) == ["unchecked"]


def test_an_object_of_any_lasting_kind_is_given_if_it_is_asked_for_by_name(specdrift):
    body = """
    role = api.find("/apis/rbac.authorization.k8s.io/v1/clusterroles/monitoring")
    found(metrics=str(bool(role)))
    """
    role = made("rbac.authorization.k8s.io/v1", "ClusterRole", "monitoring")
    result = specdrift("render", body, [gallery(), role], crds=CRDS[:1])
    assert [each["data"] for each in result.json["items"]] == [{"metrics": "True"}]


def test_such_an_object_that_the_files_may_lack_gives_no_drift(specdrift):
    body = """
    api.find("/apis/rbac.authorization.k8s.io/v1/clusterroles/holiday-old")
    role = api.find("/apis/rbac.authorization.k8s.io/v1/clusterroles/holidays")
    found(**{"metrics" if role else "plain": "on"})
    """
    result = specdrift("audit", body, [gallery(), found(metrics="on")], crds=CRDS[:1])
    assert verdicts(result) == ["unchecked"]
    assert "reads the ClusterRole holidays, which could not be read" in result.out


def test_a_cache_has_the_namespaces_that_the_operators_variables_name(specdrift):
    body = """
    maps = api.call("GET", "/api/v1/configmaps")["items"]
    found(**{each["metadata"]["name"]: "seen" for each in maps if "theme" in each.get("data", {})})
    """
    names = "one", "two", "three"
    themes = [placed("v1", "ConfigMap", each, each, data={"theme": "a"}) for each in names]
    objects = [gallery(), *themes, found(two="seen", three="seen")]
    flags = "--env", "THEMES=two,three", "--env", "DB_PASSWORD=one"
    assert verdicts(specdrift("audit", body, objects, *flags, crds=CRDS[:1])) == ["in-sync"]
    objects = [gallery(), found(two="seen")]
    flags = "--env", "THEME_NS=two"
    assert verdicts(specdrift("audit", body, objects, *flags, crds=CRDS[:1])) == ["unchecked"]


def test_what_a_list_is_aimed_at_is_given_whatever_its_kind(specdrift):
    body = """
    policies = "/apis/networking.k8s.io/v1/networkpolicies"
    paths = dict(
        labelled=policies + "?labelSelector=mesh",
        named=policies + "?fieldSelector=metadata.name%3Dgate",
        placed="/apis/networking.k8s.io/v1/namespaces/edge/networkpolicies",
        role="/apis/rbac.authorization.k8s.io/v1/clusterroles",
    )
    names = {key: [each["metadata"]["name"] for each in api.call("GET", path)["items"]]
             for key, path in paths.items()}
    found(**{key: "seen" for key in names if {"mesh", "gate", "wall", "eye"} & set(names[key])})
    """
    kind = "networking.k8s.io/v1", "NetworkPolicy"
    objects = [
        gallery(),
        placed(*kind, "mesh", "one", labels={"mesh": "on"}),
        placed(*kind, "gate", "two"),
        placed(*kind, "wall", "edge"),
        made("rbac.authorization.k8s.io/v1", "ClusterRole", "eye"),
    ]
    result = specdrift("render", body, objects, crds=CRDS[:1])
    (seen,) = (each["data"] for each in result.json["items"])
    assert set(seen) == {"labelled", "named", "placed", "role"}


@pytest.mark.parametrize(
    "method, name, added, verdict",
    [("POST", "", {}, "in-sync"), ("PUT", "/holiday", {"c": "d"}, "unchecked")],
)
def test_what_follows_a_write_of_a_lacked_kind_is_no_drift(specdrift, method, name, added, verdict):
    body = f"""
    found(a="b")
    say(conditions=[dict(type="Ready", status="True")])
    try:
        api.call("{method}", f"/apis/gone.example/v1/{{here}}/monitors{name}", dict(kind="Monitor"))
    except Exception:
        return
    found("-later", a="b")
    found(a="b", **{added})
    """
    later = owned(gallery(), placed("v1", "ConfigMap", "holiday-later", data={"a": "b"}))
    result = specdrift("audit", body, [gallery(), found(a="b", **added), later], crds=CRDS[:1])
    assert (verdicts(result), result.amiss) == ([verdict], [])
    (note,) = result.json["resources"][0]["notes"]
    assert "writes monitors in gone.example/v1, which the sandbox lacks" in note["message"]


def test_a_write_of_a_kind_that_the_sandbox_lacks_is_named_with_the_cure(specdrift):
    body = """
    try:
        api.call("POST", f"/apis/gone.example/v1/{here}/monitors", dict(kind="Monitor"))
    except Exception:
        pass
    """
    result = specdrift("render", body, [gallery()], crds=CRDS[:1])
    assert "the sandbox has no monitors in gone.example/v1: give their CRD" in result.err


BINDING = """
path = "/apis/rbac.authorization.k8s.io/v1/clusterroles"
if not api.find(path + "/holiday"):
    api.call("POST", path, dict(metadata=dict(name="holiday", annotations=dict(made=here))))
found(maker=api.find(path + "/holiday")["metadata"]["annotations"]["made"])
"""


@pytest.mark.parametrize("names", [("one", "two"), ("day", "holiday")])
def test_runs_do_not_meet_in_a_cluster_scoped_object(specdrift, names):
    """With the second names, the ClusterRole's name holds that of each namespace by chance."""
    result = specdrift("render", BINDING, [gallery(name) for name in names], crds=CRDS[:1])
    makers = [each["data"]["maker"] for each in result.json["items"]]
    assert makers == [f"namespaces/{name}" for name in names]


def test_a_shared_object_that_the_operator_would_make_is_given_as_it_is_live(specdrift):
    role = made("rbac.authorization.k8s.io/v1", "ClusterRole", "holiday")
    role["metadata"]["annotations"] = {"made": "namespaces/first"}
    body = BINDING.replace('if not api.find(path + "/holiday"):', "try:").replace(
        "found(", "except Exception:\n    pass\nfound("
    )
    result = specdrift("render", body, [gallery("one"), gallery("two"), role], crds=CRDS[:1])
    assert [each["data"]["maker"] for each in result.json["items"]] == ["namespaces/first"] * 2
    assert result.err.count("a ClusterRole is left out") == 2


OF_CLUSTER = f"""
import sys, time
sys.path.insert(0, {str(OPERATOR)!r})
from api import Api, ApiError
api = Api()
while True:
    for site in api.call("GET", "/apis/config.example/v1/sites")["items"]:
        path = "/api/v1/namespaces/" + site["spec"]["targetNamespace"] + "/configmaps"
        owner = dict(apiVersion="config.example/v1", kind="Site", name="cluster")
        metadata = dict(name="site", ownerReferences=[owner | dict(uid=site["metadata"]["uid"])])
        if not api.find(path + "/site"):
            api.call("POST", path, dict(metadata=metadata, data=dict(size=site["spec"]["size"])))
            status = dict(status=dict(a=1))
            api.call("PATCH", "/apis/config.example/v1/sites/cluster/status", status)
    time.sleep(0.05)
"""


def test_a_cluster_scoped_resource_has_objects_in_another_namespace(specdrift):
    site = made(
        "config.example/v1", "Site", "cluster", spec={"targetNamespace": "web", "size": "big"}
    )
    live = owned(site, placed("v1", "ConfigMap", "site", "web", data={"size": "small"}))
    result = specdrift("audit", None, [site, live], crds=CRDS[1:2], program=OF_CLUSTER)
    (resource,) = result.json["resources"]
    (entry,) = resource["objects"]
    assert (resource["verdict"], entry["namespace"]) == ("drifted", "web")
    assert [(each["expected"], each["actual"]) for each in entry["findings"]] == [("big", "small")]


NESTING = """
path = f"/apis/example.com/v1/{here}/wings"
wanted = derive.owned(resource, "example.com/v1", "Wing", "")
wing = api.find(path + "/holiday") or api.call("POST", path, wanted)
self.write(derive.owned(wing, "v1", "ConfigMap", "-found", data=dict(a="b")))
"""


def test_what_a_nested_resource_owns_may_be_left_over(specdrift):
    wing = owned(gallery(), placed("example.com/v1", "Wing", "holiday"))
    maps = [placed("v1", "ConfigMap", name, data={"a": "b"}) for name in ("holiday-found", "old")]
    objects = [gallery(), wing, *[owned(wing, each) for each in maps]]
    result = specdrift("audit", NESTING, objects, crds=[CRDS[0], crd("example.com", "Wing")])
    assert [(each["name"], each["action"]) for each in result.amiss] == [("old", "delete")]


DIALLING = """
found(a="b")
is_up = self.status.get("url") == "https://holiday.example"
is_up = is_up and bool(api.find(f"/api/v1/{here}/serviceaccounts/holiday-missed"))
say(conditions=[dict(type="Ready", status=str(is_up), message="service account not found")])
if is_up and spec["later"]:
    found("-later", a="b")
"""


def test_an_operator_that_waits_for_its_url_or_for_a_leftover_still_shows_what_is_left_over(
    specdrift,
):
    objects = []
    for namespace, is_made_later in ("a", False), ("b", True):
        resource = gallery(namespace, later=is_made_later)
        resource["status"] = {"url": "https://holiday.example"}
        objects += (
            resource,
            owned(resource, placed("v1", "ServiceAccount", "holiday-missed", namespace)),
        )
        for name in "holiday-found", "holiday-later":
            objects.append(
                owned(resource, placed("v1", "ConfigMap", name, namespace, data={"a": "b"}))
            )
    result = specdrift("audit", DIALLING, objects, crds=CRDS[:1])
    assert [(each["namespace"], each["name"]) for each in result.amiss] == [("a", "holiday-later")]


# ---- Secrets ----

PASSWORD = "Canary-4711-pass"


def forms_of(text):
    encoded = base64.b64encode(text.encode()).decode()
    digest = hashlib.sha256(text.encode()).hexdigest()[:10]
    return {"plain": text, "turned": text[::-1], "encoded": encoded, "digest": digest}


TRANSFORMING = """
print("working with", word[::-1], flush=True)
found(
    plain=word,
    turned=word[::-1],
    encoded=base64.b64encode(word.encode()).decode(),
    digest=hashlib.sha256(word.encode()).hexdigest()[:10],
    size=spec["size"],
)
"""
PARSING = """
import json
secret = api.find(f"/api/v1/{here}/secrets/login")
try:
    settings = json.loads(base64.b64decode(secret["data"]["settings"]))
    word = settings["word"]
    assert not spec.get("exact") or settings["driver"] == "Local"
except (ValueError, AssertionError):
    return say(conditions=[dict(type="RolloutBlocked", status="True", reason="ConfigInvalid")])
"""
LOGIN = placed(
    "v1",
    "Secret",
    "login",
    stringData={"settings": json.dumps({"word": PASSWORD, "driver": "Local"})},
)


def saved_in(folder):
    return "".join(path.read_text() for path in folder.iterdir())


def drifted_paths(result):
    (resource,) = result.json["resources"]
    return [each["path"] for entry in resource["objects"] for each in entry["findings"]]


def test_an_operator_that_cannot_do_with_placeholders_is_named_with_the_cure(specdrift):
    result = specdrift(
        "render", PARSING + TRANSFORMING, [gallery(login="login"), LOGIN], crds=CRDS[:1]
    )
    assert result.status == 2
    assert "RolloutBlocked is True (ConfigInvalid)" in result.err
    assert "for the real data, audit with --read-secrets" in result.err


DECIDING = """
data = api.find(f"/api/v1/{here}/secrets/login")["data"]
values = {key: base64.b64decode(value).decode() for key, value in data.items()}
word = values["password"]
mode = "ssl" if values.get("sslmode") == "require" else "plain"
found(**{mode: "on"}, start=word[:4], end=word[-4:], length=str(len(word)))
"""


def test_what_an_operator_decides_by_a_placeholder_is_never_drift(specdrift):
    login = placed("v1", "Secret", "login", stringData={"password": "1234", "sslmode": "require"})
    live = found(ssl="on", start="1234", end="1234", length="4")
    result = specdrift("audit", DECIDING, [gallery(login="login"), login, live], crds=CRDS[:1])
    assert verdicts(result) == ["unchecked"]
    assert "a placeholder for the key sslmode of the Secret login; for the real" in result.out


@pytest.mark.parametrize("flags", [(), ("--read-secrets",)])
def test_no_part_of_a_password_passes_for_a_constant(specdrift, flags):
    login = placed("v1", "Secret", "login", stringData={"password": "#$%&middle-ä!?"})
    result = specdrift("render", DECIDING, [gallery(login="login"), login], *flags, crds=CRDS[:1])
    (data,) = (each["data"] for each in result.json["items"])
    assert [key for key, value in data.items() if "((unchecked" not in value] == ["plain"]


@pytest.mark.parametrize("exact", [False, True])
def test_nothing_made_from_real_secrets_is_shown_or_saved(specdrift, tmp_path, exact):
    live = found(**forms_of(PASSWORD), size="small")
    objects = [gallery(login="login", size="big", exact=exact), LOGIN, live]
    flags = "--read-secrets", "--show-secrets", "-v", "--recordings", tmp_path / "kept"
    result = specdrift("audit", PARSING + TRANSFORMING, objects, *flags, crds=CRDS[:1])
    assert drifted_paths(result) == ["data.size"]
    shown = result.out + result.err + saved_in(tmp_path / "kept")
    assert [form for form in forms_of(PASSWORD).values() if form in shown] == []


VERIFYING = """
import ssl, tempfile
secret = api.find(f"/api/v1/{here}/secrets/login")
data = {key: base64.b64decode(value) for key, value in secret["data"].items()}
with tempfile.NamedTemporaryFile() as pair:
    pair.write(data["tls.crt"] + data["tls.key"])
    pair.flush()
    ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(pair.name)
assert data["host"] in ssl.PEM_cert_to_DER_cert(data["tls.crt"].decode())
found(host=data["host"].decode(), mode="constant")
"""


def test_an_operator_that_verifies_a_certificate_can_still_be_told_from_its_secrets(
    specdrift, tmp_path
):
    files = {name: tmp_path / name for name in ("tls.crt", "tls.key")}
    command = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ed25519",
        "-nodes",
        "-subj",
        "/CN=a",
        "-addext",
    ]
    names = "subjectAltName=DNS:private.example"
    assert (
        execute([*command, names, "-out", files["tls.crt"], "-keyout", files["tls.key"]]).status
        == 0
    )
    data = {name: path.read_text() for name, path in files.items()} | {"host": "private.example"}
    objects = [gallery(login="login"), placed("v1", "Secret", "login", stringData=data)]
    result = specdrift("render", VERIFYING, objects, "--read-secrets", crds=CRDS[:1])
    expected = {"host": "((unchecked: it is secret))", "mode": "constant"}
    assert [each["data"] for each in result.json["items"]] == [expected]


def test_a_recording_holds_nothing_that_is_made_from_a_password(specdrift, tmp_path):
    def audit(body, password, **wrong):
        live = found(**forms_of(password) | {"size": "big"} | wrong)
        objects = [gallery(password=password, size="big"), live]
        return specdrift("audit", body, objects, "--recordings", tmp_path / "kept", crds=CRDS[:1])

    assert audit('word = spec["password"]' + TRANSFORMING, PASSWORD).status == 0
    saved = saved_in(tmp_path / "kept")
    assert [form for form in forms_of(PASSWORD).values() if form in saved] == []
    assert yaml.safe_load(saved)["objects"][0]["data"]["size"] == "big"
    assert drifted_paths(audit(None, "Another-0815-pass")) == []
    assert drifted_paths(audit(None, "Another-0815-pass", plain=PASSWORD)) == ["data.plain"]
