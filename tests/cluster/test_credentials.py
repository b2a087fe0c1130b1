"""Finding the server, trusting it, and proving who we are."""

import base64
import json
import shutil
import subprocess
import sys
import time
from datetime import datetime, timedelta, timezone

import pytest
from client_probe import CONFIG_MAPS
from control_plane import SERVER_NAME, make_certificate, wait_until
from stand_in import answer, page, tunnel_to

PLUGIN_VERSION = "client.authentication.k8s.io/v1"


def encoded(path):
    return base64.encodebytes(path.read_bytes()).decode()


def attempt(probe):
    return probe.ask("list", CONFIG_MAPS, namespace="default")


def identity(cluster, probe):
    """Who the server takes the client for."""
    result = attempt(probe)
    assert result.reply in ("ok", "forbidden"), result.message
    return cluster.audit_events()[-1]["user"]["username"]


# ---- Where the configuration comes from ----


def test_with_no_configuration_it_says_so(open_probe):
    assert "no cluster is configured" in open_probe().open_failure()


def test_the_home_folder_is_the_default(cluster, open_probe, home):
    (home / ".kube").mkdir()
    cluster.write_kubeconfig(home / ".kube" / "config", namespace="shop")
    probe = open_probe()
    assert probe.ask("describe").result["namespace"] == "shop"
    assert identity(cluster, probe) == "admin"


def test_a_list_of_files_merges_as_in_kubectl(cluster, open_probe, tmp_path, monkeypatch):
    (tmp_path / "empty").touch()
    (tmp_path / "first").mkdir()
    (tmp_path / "first" / "token").write_text(cluster.service_account_token("default", "merged"))
    (tmp_path / "first" / "config").write_text(
        "users: [{name: test, user: {tokenFile: token}}]\n"
        "contexts: [{name: another, context: {cluster: test, user: test}}]\n"
    )
    files = [tmp_path / name for name in ("missing", "empty", "first/config")]
    monkeypatch.setenv("KUBECONFIG", ":".join(map(str, [*files, cluster.kubeconfig])))
    whoami = ["auth", "whoami", "-o", "jsonpath={.status.userInfo.username}"]
    expected = subprocess.check_output([cluster.bin / "kubectl", *whoami], text=True)

    probe = open_probe()
    assert identity(cluster, probe) == expected == "system:serviceaccount:default:merged"
    assert probe.ask("describe").result["contexts"] == ["another", "test"]
    assert open_probe(None, "--context", "another").ask("describe").result["context"] == "another"
    assert identity(cluster, open_probe(cluster.kubeconfig)) == "admin"
    assert "missing" in open_probe(files[0]).open_failure()


def test_a_pod_follows_its_rotating_token(cluster, open_probe, namespace, home, monkeypatch):
    account = home / "service-account"
    account.mkdir()
    shutil.copy(cluster.ca, account / "ca.crt")
    (account / "namespace").write_text(namespace)
    (account / "token").write_text(cluster.service_account_token(namespace, "job"))
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(cluster.port))

    probe = open_probe()
    assert probe.ask("describe").result == {"context": "", "namespace": namespace, "contexts": []}
    assert identity(cluster, probe) == f"system:serviceaccount:{namespace}:job"
    (account / "token").write_text(cluster.token + "\n")
    assert identity(cluster, probe) == "admin"
    (account / "token").unlink()
    assert identity(cluster, probe) == "admin"
    assert 'no context named "prod"' in open_probe(None, "--context", "prod").open_failure()


# ---- Credentials in the kubeconfig ----


def test_a_wrong_token_fails_once_and_is_never_shown(connect):
    probe = connect("--verbose", user={"token": "hunter2"})
    result = attempt(probe)
    log = probe.close()
    assert result.reply == "failed" and "401" in result.message
    assert log.count("GET https://") == 1
    assert "hunter2" not in result.message + log


def test_no_credentials_means_anonymous(connect):
    assert 'User "system:anonymous" cannot list' in attempt(connect(user={})).message


def test_a_token_file_beats_the_token_unless_it_is_missing(cluster, connect, tmp_path):
    user = {"token": cluster.token, "tokenFile": "token"}
    assert identity(cluster, connect(user=user)) == "admin"
    assert "No such file" in connect(user={"tokenFile": "token"}).open_failure()
    (tmp_path / "token").write_text(f" {cluster.service_account_token('default', 'filed')}\r\n")
    assert identity(cluster, connect(user=user)) == "system:serviceaccount:default:filed"


def test_client_certificates_as_data(cluster, connect):
    certificate, key = cluster.client_certificate("alice")
    user = {"client-certificate-data": encoded(certificate), "client-key-data": encoded(key)}
    probe = connect(
        user=user, certificate_authority=None, certificate_authority_data=encoded(cluster.ca)
    )
    assert identity(cluster, probe) == "alice"


def test_client_certificates_as_files_that_rotate(cluster, connect):
    certificate, key = cluster.client_certificate("alice")
    probe = connect(user={"client-certificate": certificate, "client-key": key})
    assert identity(cluster, probe) == "alice"
    for new, old in zip(cluster.client_certificate("bob"), (certificate, key), strict=True):
        new.replace(old)
    assert identity(cluster, probe) == "bob"


def test_an_encrypted_key_fails_without_a_prompt(cluster, connect, tmp_path):
    certificate, key = cluster.client_certificate("alice")
    encrypt = ["openssl", "pkey", "-aes128", "-passout", "pass:word", "-in", key]
    (tmp_path / "locked").write_bytes(subprocess.check_output(encrypt))
    result = attempt(connect(user={"client-certificate": certificate, "client-key": "locked"}))
    assert result.reply == "failed" and "key" in result.message


@pytest.mark.parametrize(
    ("user", "header"),
    [
        ({"username": "bob", "password": "a:b"}, "Basic Ym9iOmE6Yg=="),
        ({"auth-provider": {"name": "oidc", "config": {"id-token": "jwt"}}}, "Bearer jwt"),
    ],
)
def test_credentials_that_the_real_server_has_no_use_for(connect, stand_in, user, header):
    server = stand_in(page())
    assert attempt(connect(user=user, server=server.url)).reply == "ok"
    assert server.requests[0]["headers"]["Authorization"] == header


def test_a_rejected_oidc_token_comes_with_the_way_to_renew_it(connect):
    result = attempt(connect(user={"auth-provider": {"name": "oidc", "config": {"id-token": "x"}}}))
    assert "401" in result.message and "kubectl auth whoami" in result.message


def test_no_token_goes_over_plain_http(connect, stand_in):
    server = stand_in(page(), tls=False)
    assert attempt(connect(server=server.url)).reply == "ok"
    assert "Authorization" not in server.requests[0]["headers"]


@pytest.mark.parametrize(
    ("user", "cause"),
    [
        ({"token": "hunter2\r\nX-Other: 1"}, "control character"),
        ({"as": "hunter2\nX-Other: 1"}, "control character"),
        ({"as": "bob", "as-user-extra": {"k": ["hunter2\n"]}}, "control character"),
        ({"as": " "}, "blank"),
        ({"client-certificate-data": "hunter2", "client-key": "k"}, "not base64"),
        ({"client-certificate": "-----BEGIN hunter2", "client-key": "k"}, "must name a file"),
        ({"tokenFile": "/dev/zero"}, "over 4 MiB"),
    ],
)
def test_unusable_credentials_are_refused_unquoted(connect, user, cause):
    message = connect(user=user).open_failure()
    assert cause in message and "hunter2" not in message


def test_impersonation(cluster, connect, stand_in):
    user = {
        "token": cluster.token,
        "as": "carol",
        "as-uid": "42",
        "as-groups": ["readers", "writers"],
        "as-user-extra": {"example.test/scope": ["a", "b"]},
    }
    assert 'User "carol" cannot list' in attempt(connect(user=user)).message
    assert attempt(connect(user=user | {"as-groups": ["x", "system:masters"]})).reply == "ok"

    server = stand_in(page())
    attempt(connect(user=user, server=server.url))
    headers = server.requests[0]["headers"]
    assert headers["Impersonate-Uid"] == "42"
    assert headers.get_all("Impersonate-Extra-example.test%2Fscope") == ["a", "b"]


# ---- Plugins ----


class Plugin:
    """A credential plugin that gives each status in turn, and records how it was run."""

    SCRIPT = """
import json, os, pathlib, sys
log, statuses = pathlib.Path(sys.argv[1]), json.loads(sys.argv[2])
runs = json.loads(log.read_text())
info = json.loads(os.environ["KUBERNETES_EXEC_INFO"])
run = {"info": info, "home": os.environ["HOME"], "args": sys.argv[3:], "stdin": sys.stdin.read()}
log.write_text(json.dumps([*runs, run]))
print(json.dumps(info | {"status": statuses[min(len(runs), len(statuses) - 1)]}))
"""

    def __init__(self, folder, *statuses):
        self.log = folder / "runs.json"
        self.log.write_text("[]")
        (folder / "plugin").write_text(f"#!{sys.executable}{self.SCRIPT}")
        (folder / "plugin").chmod(0o755)
        self.user = plugin_user("./plugin", self.log, json.dumps(statuses))

    @property
    def runs(self):
        return json.loads(self.log.read_text())


def plugin_user(command, *args, **settings):
    defaults = {"apiVersion": PLUGIN_VERSION, "interactiveMode": "IfAvailable"}
    return {"exec": defaults | {"command": command, "args": list(args)} | settings}


def credential(status, version=PLUGIN_VERSION):
    return json.dumps({"kind": "ExecCredential", "apiVersion": version, "status": status})


def test_one_run_of_a_plugin_serves_all_threads(cluster, connect, tmp_path):
    plugin = Plugin(tmp_path, {"token": cluster.token})
    plugin.user["exec"]["args"].append("$HOME; *")
    plugin.user["exec"] |= {"env": [{"name": "HOME", "value": "/x"}], "provideClusterInfo": True}
    extension = {"name": "client.authentication.k8s.io/exec", "extension": {"audience": "a"}}
    probe = connect(user=plugin.user, extensions=[extension])
    assert probe.ask("describe").reply == "ok" and plugin.runs == []

    probe.send("list", CONFIG_MAPS, namespace="default", threads=4)
    assert [probe.answer().reply for _ in range(4)] == ["ok"] * 4
    [run] = plugin.runs
    assert (run["home"], run["args"], run["stdin"]) == ("/x", ["$HOME; *"], "")
    spec = run["info"]["spec"]
    assert spec["interactive"] is False
    assert (spec["cluster"]["server"], spec["cluster"]["config"]) == (
        cluster.url,
        {"audience": "a"},
    )
    authority = base64.b64decode(spec["cluster"]["certificate-authority-data"])
    assert authority.strip() == cluster.ca.read_bytes().strip()


def test_a_plugin_runs_again_when_its_certificate_expires(cluster, connect, tmp_path):
    def status(user, hours_left, zone):
        certificate, key = cluster.client_certificate(user)
        expiry = datetime.now(timezone(timedelta(hours=zone))) + timedelta(hours=hours_left)
        return {
            "clientCertificateData": certificate.read_text(),
            "clientKeyData": key.read_text(),
            "expirationTimestamp": expiry.isoformat(),
        }

    plugin = Plugin(tmp_path, status("past", -1, zone=9), status("future", 1, zone=-9))
    probe = connect(user=plugin.user)
    assert [identity(cluster, probe) for _ in range(3)] == ["past", "future", "future"]
    assert len(plugin.runs) == 2


def test_a_plugin_runs_once_more_after_a_401(cluster, connect, tmp_path):
    plugin = Plugin(tmp_path, {"token": "revoked"}, {"token": cluster.token})
    assert attempt(connect(user=plugin.user)).reply == "ok"
    plugin = Plugin(tmp_path, {"token": "revoked"})
    assert "401" in attempt(connect(user=plugin.user)).message
    assert len(plugin.runs) == 2


def test_a_static_token_keeps_the_plugin_from_running(cluster, connect, tmp_path):
    plugin = Plugin(tmp_path, {"token": "unused"})
    assert identity(cluster, connect(user=plugin.user | {"token": cluster.token})) == "admin"
    assert plugin.runs == []


@pytest.mark.parametrize(
    ("user", "cause"),
    [
        (plugin_user("no-such-plugin", installHint="Ask Ops"), "not installed. Ask Ops"),
        (plugin_user("false"), "exited with status 1"),
        (plugin_user("true", interactiveMode="Always"), "not a terminal"),
        (plugin_user("sleep", "30"), "did not finish within 3 s"),
        (plugin_user("yes", "hunter2"), "limit of 1 MiB"),
        (plugin_user("echo", "hunter2"), "did not print an ExecCredential"),
        (plugin_user("echo", credential({"token": "hunter2"}, "other/v1")), "apiVersion"),
        (plugin_user("echo", credential({})), "neither a token"),
        (plugin_user("echo", credential({"clientKeyData": "hunter2"})), "only one of"),
        (plugin_user("echo", credential({"token": "hunter2\n"})), "control character"),
        (plugin_user("echo", credential({"token": "t", "expirationTimestamp": "x"})), "RFC 3339"),
    ],
)
def test_a_broken_plugin_is_explained(connect, user, cause):
    result = attempt(connect("--timeout", "3", user=user))
    assert result.reply == "failed" and cause in result.message
    assert "hunter2" not in result.message


def test_stopping_ends_a_plugin(connect, tmp_path):
    started = tmp_path / "started"
    probe = connect(user=plugin_user("sh", "-c", 'touch "$0"; exec sleep 30', started))
    probe.send("discover")
    wait_until(started.exists)
    start = time.monotonic()
    probe.process.terminate()
    assert "interrupted" in probe.answer().message
    assert time.monotonic() - start < 20


# ---- Trust ----


def test_only_the_given_authority_is_trusted(cluster, connect, tmp_path, monkeypatch):
    other, _ = make_certificate(tmp_path / "other", "/CN=other")
    assert "certificate" in attempt(connect(certificate_authority=None)).message
    monkeypatch.setenv("SSL_CERT_FILE", str(cluster.ca))
    assert attempt(connect(certificate_authority=None)).reply == "ok"

    result = attempt(connect(certificate_authority=other))
    assert result.reply == "failed" and "certificate" in result.message
    assert result.seconds < 7  # All six attempts would take 7.75.


def test_verification_can_be_skipped(connect):
    probe = connect(certificate_authority=None, insecure_skip_tls_verify=True, tls_server_name="x")
    assert attempt(probe).reply == "ok"


def test_tls_server_name_is_the_name_verified(connect, stand_in):
    assert attempt(connect(tls_server_name=SERVER_NAME)).reply == "ok"
    assert "certificate" in attempt(connect(tls_server_name="other.test")).message

    server = stand_in(page())
    attempt(connect(server=server.url, tls_server_name=SERVER_NAME))
    assert server.requests[0]["headers"]["Host"] == f"127.0.0.1:{server.server_port}"


def test_a_redirect_is_not_followed(connect, stand_in):
    elsewhere = stand_in(page())
    server = stand_in(answer(b"", 307, {"Location": elsewhere.url}))
    result = attempt(connect(server=server.url))
    assert result.reply == "failed" and "redirect" in result.message
    assert elsewhere.requests == []


def test_a_password_in_the_url_is_never_shown(connect, stand_in):
    server = stand_in(answer(b"", 401), tls=False)
    for url in (server.url, server.url.replace("http:", "https:")):
        probe = connect("--verbose", server=url.replace("//", "//bob:hunter2@"))
        shown = attempt(probe).message + probe.close()
        assert url in shown and "hunter2" not in shown
    assert "hunter2" not in connect(server="https://bob:hunter2@[").open_failure()


# ---- Proxies ----


@pytest.mark.parametrize("tls", [False, True])
def test_proxy_url_holds_for_loopback_and_over_no_proxy(
    cluster, connect, stand_in, monkeypatch, tls
):
    monkeypatch.setenv("NO_PROXY", "*")
    proxy = stand_in(tunnel_to(cluster.port), tls=tls)
    url = proxy.url.replace("//", "//bob:hunter2@")
    probe = connect("--verbose", proxy_url=url, tls_server_name=SERVER_NAME)
    assert attempt(probe).reply == "ok"
    assert "hunter2" not in probe.close()
    [request] = proxy.requests
    assert request["path"] == f"127.0.0.1:{cluster.port}"
    assert request["headers"]["Proxy-Authorization"] == "Basic Ym9iOmh1bnRlcjI="
    assert "Authorization" not in request["headers"]


def test_the_environments_proxy_serves_all_but_loopback(cluster, connect, stand_in, monkeypatch):
    proxy = stand_in(tunnel_to(cluster.port), tls=False)
    monkeypatch.setenv("HTTPS_PROXY", proxy.url)
    monkeypatch.setenv("ALL_PROXY", proxy.url)
    assert attempt(connect()).reply == "ok"
    assert proxy.requests == []
    assert attempt(connect(server=f"https://{SERVER_NAME}:{cluster.port}")).reply == "ok"
    assert proxy.requests[0]["path"] == f"{SERVER_NAME}:{cluster.port}"


def test_a_refusing_proxy_fails_quickly(connect, stand_in):
    result = attempt(connect(proxy_url=stand_in(answer(b"", 407), tls=False).url))
    assert result.reply == "failed" and "407" in result.message
    assert result.seconds < 7  # All six attempts would take 7.75.
