"""No secret shows in any format, error or verbose output."""

import base64
import json
import stat
from pathlib import Path

import pytest
from program import FORMATS, run
from shelves import as_yaml, audit, deployment, save, shelf, with_spec, write, written_by

NEW, OLD = "hunter2new", "hunter2old"


def with_env(name, pattern):
    env = [{"name": name, "value": pattern % NEW}]
    return [shelf(env=env), deployment(**{name: pattern % OLD})]


DRIFTS = {
    "sensitive field": [shelf(pin=NEW), deployment(DOOR=f"open-{OLD}")],
    "sensitive field added": [shelf(pin=NEW), deployment()],
    "sensitive field removed": [shelf(), deployment(DOOR=f"open-{OLD}")],
    "telling name": with_env("DB_PASSWORD", "%s"),
    "password inside a word": with_env("PGPASSWORD", "%s"),
    "word after an acronym": with_env("JWTSecret", "%s"),
    "key flag": with_env("OPTIONS", "--secret-access-key=%s"),
    "query": with_env("HOOK", "https://example.com/?api_key=%s"),
    "setting": with_env("INI", "password = %s"),
    "proxy with no scheme": with_env("HTTP_PROXY", "me:%s@proxy:3128"),
    "header": with_env("Authorization", "Bearer %s"),
    "url": with_env("DB", "postgres://me:%s@db/shelf"),
    "flag": with_env("OPTIONS", "-v --password=%s"),
    "leftover": [shelf(), written_by("shelf-operator", "TOKEN", deployment(TOKEN=OLD))],
    "whole container": [shelf(pin=NEW), deployment() | {"spec": {}}],
}


def assert_hidden(result):
    assert "hunter2" not in result.out + result.err


@pytest.mark.parametrize("form", FORMATS)
def test_no_format_shows_one(form):
    objects = json.loads(json.dumps([each for pair in DRIFTS.values() for each in pair]))
    for i, each in enumerate(objects):
        each["metadata"]["name"] = f"s{i // 2}"
    result = audit(objects, "-v", "-o", form)
    assert result.status == 1 and f"s{len(DRIFTS) - 1}" in result.out
    assert_hidden(result)


@pytest.mark.parametrize("name", DRIFTS)
def test_it_shows_on_request_alone(name):
    (hidden,) = audit(DRIFTS[name], "-o", "json").objects
    (shown,) = audit(DRIFTS[name], "-o", "json", "--show-secrets").objects
    assert "***" in json.dumps(hidden["findings"]) and "hunter2" in json.dumps(shown["findings"])
    if "hunter2" in json.dumps(shown["patch"]):
        assert hidden["patchWithheld"] is True and "patch" not in hidden
    else:
        assert hidden["patch"] == shown["patch"]


def test_a_withheld_command_says_how_to_get_it():
    assert audit(DRIFTS["url"], "-o", "kubectl").out == (
        "# Deployment library/books: its patch holds a secret; --show-secrets prints it.\n"
    )


def test_a_word_inside_another_makes_no_secret():
    assert NEW in audit(with_env("KEYCLOAK_URL", "%s")).out


@pytest.mark.parametrize("form", FORMATS)
def test_diff_hides_the_data_of_a_secret(form):
    def secret(value):
        data = {"plain": base64.b64encode(value.encode()).decode()}
        applied = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps({"data": data})}
        metadata = {"name": "keys", "annotations": applied}
        return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data}

    desired = secret(NEW) | {"stringData": {"other": NEW}}
    result = run("diff", save("a.yaml", desired), save("b.yaml", secret(OLD)), "-v", "-o", form)
    assert result.status == 1 and "aHVudGVy" not in result.out + result.err
    assert_hidden(result)


def test_the_argument_after_a_telling_flag_is_hidden():
    def with_arguments(name, password):
        live = deployment()
        arguments = ["--no-token", "--password", password, "--password-file", "/run/a"]
        live["spec"]["template"]["spec"]["containers"][0]["args"] = arguments
        return save(name, live)

    result = run("diff", with_arguments("a.yaml", NEW), with_arguments("b.yaml", OLD), "-o", "json")
    shown = result.objects[0]["findings"][0]["expected"]
    assert shown == ["--no-token", "--password", "***", "--password-file", "/run/a"]
    assert_hidden(result)


def test_render_hides_it():
    resource = save("shelf-with-pin.yaml", shelf(pin=NEW))
    assert "***" in with_spec("render", "-f", resource).out
    assert_hidden(with_spec("render", "-f", resource))
    assert f"open-{NEW}" in with_spec("render", "-f", resource, "--show-secrets").out


def test_a_failed_fixture_hides_it():
    save("pair/resource.yaml", shelf(pin=NEW))
    save("pair/live.yaml", deployment(DOOR=f"open-{OLD}"))
    save("pair/expect.yaml", {"needsUpdating": True, "patch": [{"op": "remove", "path": "/spec"}]})
    for form in ["text", "json", "junit"]:
        result = with_spec("test", "pair", "-v", "-o", form)
        assert result.status == 1 and "***" in result.out
        assert_hidden(result)


@pytest.mark.parametrize(
    "text",
    [
        as_yaml(shelf(pin=[NEW]), deployment()),
        as_yaml(shelf(pin=NEW, headless=NEW), deployment()),
        as_yaml(shelf(env=f"PASSWORD={NEW}"), deployment()),
        as_yaml(shelf(), deployment(TITLE={"password": OLD})),
        as_yaml(shelf(pin=NEW), shelf(pin=OLD)),
        as_yaml(shelf(pin=NEW)).replace(NEW, f'"{NEW}'),
        as_yaml(shelf(pin=NEW)).replace(NEW, f"*{NEW}"),
        as_yaml(shelf(pin=NEW)).replace(NEW, f"!!int {NEW}"),
        as_yaml(shelf(pin=NEW)).replace(NEW, f"{NEW}: x"),
        json.dumps(shelf(pin=NEW)).replace(f'"{NEW}"', f'"{NEW}\\q"'),
    ],
    ids=range(10),
)
def test_no_error_quotes_it(text):
    result = with_spec("audit", "-f", write("bad.yaml", text), "-v", "-o", "json")
    assert result.status == 2 and "bad.yaml:" in result.err
    assert_hidden(result)


def test_a_file_with_secrets_is_private():
    report = Path(write("report.json", "earlier"))
    report.chmod(0o644)
    audit(DRIFTS["url"], "-o", "json", "--show-secrets", "--output-file", report)
    assert NEW in report.read_text() and stat.S_IMODE(report.stat().st_mode) == 0o600
