"""No secret shows in any format, error or verbose output."""

import base64
import json
import stat
from pathlib import Path

import pytest
from program import FORMATS, run
from shelves import ENV, as_yaml, audit, deployment, save, shelf, with_spec, write, written_by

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


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def changed_variables(variables):
    """The expected values that `diff` shows, once every variable differs from the live one."""
    desired = save("a.yaml", deployment(**variables))
    live = save("b.yaml", deployment(**dict.fromkeys(variables, "unset")))
    (entry,) = run("diff", desired, live, "-o", "json").objects
    names = [finding["path"].rpartition("[")[2].partition("]")[0] for finding in entry["findings"]]
    return dict(zip(names, [finding["expected"] for finding in entry["findings"]], strict=True))


def shown_texts(texts):
    shown = changed_variables({f"V{i}": text for i, text in enumerate(texts)})
    return [shown[f"V{i}"] for i in range(len(texts))]


PRIVATE_KEY = "-----BEGIN RSA PRIVATE KEY-----\nMIIB\n-----END RSA PRIVATE KEY-----\n"
CERTIFICATE = "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n"
DOCKER_CONFIG = json.dumps({"auths": {"quay.io": {"auth": encoded(f"me:{NEW}")}}})

SECRET_TEXTS = [
    *(f"postgres://me:a{character}b@db/shelf" for character in "/?#@:% \"'&;,$\\["),
    "postgres://me:1234/ab@db/shelf",
    "postgres://me:&ab@db/shelf",
    "redis://:abc@cache:6379",
    "smtp://me@example.com:abc@mail:25",
    f"https://{NEW}@git.example.com/a.git",
    "me:a/b@tcp(db:3306)/shelf",
    "me:12/b@tcp(db:3306)/shelf",
    "jdbc:oracle:thin:scott/tiger@db:1521:x",
    "jdbc:postgresql://db/shelf?user=me&password=abc",
    "jdbc:sqlserver://db;user=me;password={a;b}",
    "host=db user=me password='a b' sslmode=require",
    'password="&abc"',
    "password=$ecret",
    "Server=db;Uid=me;Pwd=abc;",
    "AccountName=a;AccountKey=abc==;",
    f"https://a.blob.example.com/b?sv=2024&sig={NEW}",
    "Authorization: Basic bWU6YWJj",
    "Authorization=Bearer abc",
    "authorization: Token abc",
    f"Bearer {NEW}",
    f"Basic {encoded('me:abcdef')}",
    "curl -H 'X-Api-Key: abc' https://example.com",
    "serve --port 80 --password abc",
    "serve \\\n  --client-secret \\\n  'abc'",
    'OPTS="--token abc" serve',
    "java -Djavax.net.ssl.keyStorePassword=abc -jar a.jar",
    "mysql -h db -pabc",
    *(f"-h db -p{each}" for each in ["SECRET", NEW, "s3cr-et!", "9lives", "'a b'", "#hash-it"]),
    "-uroot -psecret",
    f'OPTS="-p{NEW}"',
    "/usr/bin/redis-cli -h cache -a abc ping",
    "curl -s -u me:abc https://example.com",
    "skopeo copy --src-creds me:abc a b",
    "port 6379\nrequirepass abc\n",
    f"machine example.com login me password {NEW}",
    "CREATE USER me WITH PASSWORD 'abc';",
    PRIVATE_KEY,
    PRIVATE_KEY.replace("RSA ", "OPENSSH "),
    encoded(PRIVATE_KEY),
    f"client-key-data: {encoded(PRIVATE_KEY)}",
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln",
    *(prefix + "aB3" * 12 for prefix in ["ghp_", "glpat-", "xoxb-", "sk-", "sha256~", "hvs."]),
    "https://hooks.slack.com/services/T0/B0/abc",
    "me:$2y$05$abc",
    DOCKER_CONFIG,
    encoded(DOCKER_CONFIG),
    '{"db": {"password" : "abc"}}',
    "{'clientSecret': 'abc'}",
    json.dumps({"config": json.dumps({"token": "abc"})}),
    "db:\n  password: abc\n",
    "db:\n  password:\n    abc\n",
    "tokens:\n- abc\n",
    "<db><password>abc</password></db>",
    json.dumps(deployment(DB_PASSWORD="abc")),
    as_yaml(deployment(DB_PASSWORD="abc")),
    json.dumps({"kind": "Secret", "data": {"a": "YWJj"}}),
    as_yaml({"kind": "Secret", "data": {"a": "YWJj"}}),
    "MODE=fast\nSECRET_KEY_BASE=abc\n",
    "export DB_PASSWORD_PROD=abc",
    f"secret_key_base: {NEW}",
    "$cfg['password'] = 'abc';",
    "define('DB_PASSWORD', 'abc');",
    '<add key="DbPassword" value="abc"/>',
    "<name>db.password</name><value>abc</value>",
    "<password><![CDATA[abc]]></password>",
    "<password>\n  abc\n</password>",
    f"[OUTPUT]\n  HTTP_Passwd {NEW}",
    'curl -H "X-Api-Key:abc" https://example.com',
    '{"value":"abc","name":"DB_PASSWORD"}',
    "- value: abc\n  name: DB_PASSWORD\n",
    "password:\n  value: abc\n",
    f"https://me:1234/{NEW}@db/shelf",
    'password = """abc"""',
    "mysql -h db \\\n  shelf -pabc",
    "- mysql\n- shelf\n- -pabc\n",
    "CREATE USER me IDENTIFIED WITH sha256 BY 'abc';",
]

HARMLESS_TEXTS = [
    "postgres://me@db:5432/shelf",
    "postgres://me:$(PASSWORD)@db/shelf",
    "ssh://git@example.com:22/a.git",
    "git@example.com:team/a.git",
    "https://example.com:8443/users/@me",
    "http://shelf:8080/?to=me@example.com",
    "http://shelf:8080 me@example.com",
    "mailto:me@example.com",
    '{"owner":"me@example.com"}',
    "registry:5000/team/shelf:1@sha256:" + "ab12" * 16,
    "docker://registry:5000/shelf@sha256:" + "ab12" * 16,
    "quay.io/team/secret:1.2",
    "jdbc:oracle:thin:@db:1521:x",
    "jdbc:postgresql://db:5432/shelf?user=me&ssl=true",
    "serve --password $PASSWORD --token ${token} --secret=$(SECRET)",
    "serve --password-file /run/a --no-token run --use-token true",
    "serve --signing-key=/etc/keys/a.pem --authorization-mode RBAC",
    'curl -H "Authorization: Bearer $TOKEN" https://example.com',
    "mysql -h db && mkdir -p /data",
    "serve -p8080 -p8080:80/tcp -p127.0.0.1:80:80 -port 80 -port=80 -pretty -p2p -p2p-port 1",
    "serve -pushInterval=1m -pprof.addr=:6060 -p/run/shelf -p$PASSWORD -p${PASSWORD} -p$(PORT)",
    "cp -pR a b; find . -print0 -perm -prune; curl -proxy:none",
    "run --user 1000:1000 -p 80:80",
    "Send a Bearer token, or use Basic authentication with a password of your own.",
    "topologyKey: zone\nauth: oidc\nmax_tokens: 4096\nsecretName: tls\n",
    "secret:\n  name: tls\n",
    "sk-shelf-7d9f8b6c5-abcde npm_config_registry",
    CERTIFICATE,
    encoded(CERTIFICATE),
    as_yaml(deployment(MODE="fast")),
    "TOKEN_URL=https://example.com/token\nTOKEN_TTL=30\nPASSWORD_FILE=/run/a\n",
    "password: null",
    "SELECT a FROM b ORDER BY 'name'",
    "mysql -e quit\nmkdir -p /data",
    "proxy_pass http://shelf:8080;\nfastcgi_pass php:9000;",
    '[{"name":"MODE","value":"fast"},{"name":"DB_PASSWORD"}]',
    "<password></password><a>b</a>",
]


def test_each_form_of_secret_is_hidden_in_a_text():
    assert [text for text in shown_texts(SECRET_TEXTS) if text != "***"] == []


def test_what_only_resembles_one_is_shown():
    assert shown_texts(HARMLESS_TEXTS) == HARMLESS_TEXTS


def test_names_that_tell_and_names_that_do_not():
    telling = ["CLIENTSECRET", "API_TOKENS", "API_KEYS", "DBPASS", "REDIS_AUTH", "HASH_SALT"]
    telling += ["AVERYLONGNAMEFORTHEDATABASEADMINISTRATORPASSWORD", "accesstoken"]
    telling += ["API_KEY_PROD", "ENCRYPTIONKEY", "SMTPPASS", "SECRET_URL"]
    secret = {name: f"{NEW}{i}" for i, name in enumerate(telling)}
    harmless = {"MAX_TOKENS": "4096", "AUTH": "oidc", "USE_TOKEN": "true", "BYPASS": "cache1234"}
    harmless |= {"IMAGE_PULL_SECRETS": "quay", "SECRET_NAME": "tls", "TOKENIZER": "bert"}
    harmless |= {"TOKEN_URL": "https://a/token", "TOKEN_TTL": "30", "PASSWORD_FILE": "/run/a"}
    harmless |= {"SECRET_NAMESPACE": "library"}
    assert changed_variables(secret | harmless) == dict.fromkeys(secret, "***") | harmless


def diff_of_widgets(desired, live, *flags, owned=None):
    def widget(spec, **metadata):
        kind = {"apiVersion": "example.com/v1", "kind": "Widget"}
        return kind | {"metadata": {"name": "w", **metadata}, "spec": spec}

    entries = [
        {"manager": name, "fieldsV1": {"f:spec": owns}} for name, owns in (owned or {}).items()
    ]
    files = save("a.yaml", widget(desired)), save("b.yaml", widget(live, managedFields=entries))
    return run("diff", *files, "--manager", "op", "-v", *flags)


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("flags", [[], ["--hide-values"]])
def test_no_path_holds_one(form, flags):
    new, old, theirs = (f"https://me:hunter2{end}@db" for end in ["new", "old", "theirs"])
    plain = ["hunter2"] if flags else []
    desired = {"set": [new, *plain], "list": [{"url": new}], "map": {new: 1}}
    live = {"set": [old, theirs], "list": [{"url": old}], "map": {}}
    owned = {
        "op": {"f:set": {f'v:"{old}"': {}}, "f:list": {f'k:{{"url":"{old}"}}': {}}},
        "other": {"f:set": {f'v:"{theirs}"': {}}},
    }
    result = diff_of_widgets(desired, live, "-o", form, *flags, owned=owned)
    assert result.status == 1
    assert_hidden(result)


@pytest.mark.parametrize(("program", "args"), [("mysql", ["-p%s"]), ("redis-cli", ["-a", "%s"])])
def test_the_arguments_go_on_from_the_command(program, args):
    def running(password):
        workload = deployment()
        container = workload["spec"]["template"]["spec"]["containers"][0]
        container |= {"command": [program], "args": [each.replace("%s", password) for each in args]}
        return workload

    result = run("diff", save("a.yaml", running("quince")), save("b.yaml", running("medlar")), "-v")
    assert result.status == 1 and "quince" not in result.out and "medlar" not in result.out


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("flags", [[], ["--hide-values"]])
def test_no_path_holds_a_secret_of_the_same_report(form, flags):
    keys = {NEW: {"role": "a"}, f"a.b/{NEW}": {"role": "a"}}
    desired = {"password": NEW, "users": keys, "groups": {"all": keys}}
    live = {"password": OLD, "users": {NEW: {"role": "b"}}}
    result = diff_of_widgets(desired, live, "-o", form, *flags)
    assert result.status == 1
    assert_hidden(result)
    assert form != "json" or ("changed", 'spec.users["***"].role') in result.findings


def test_in_a_custom_kind_the_map_around_a_field_may_name_it():
    secret = {"password": {"value": "abc"}, "credentials": {"me": NEW}, "license": {"key": "def"}}
    harmless = {
        "tolerations": [{"key": "infra"}],
        "secretKeyRef": {"name": "keys", "key": "url"},
        "secret": {"name": "keys-2024", "key": "url"},
        "spread": {"topologyKey": "zone"},
        "image": "example.com/infra/zone:2",
    }
    (entry,) = diff_of_widgets(secret | harmless, {"a": 1}, "-o", "json").objects
    shown = {f["path"][len("spec.") :]: f["expected"] for f in entry["findings"] if "expected" in f}
    assert shown == {name: dict.fromkeys(map_, "***") for name, map_ in secret.items()} | harmless


def test_a_known_secret_is_found_inside_any_other_value():
    """The secrets overlap, so a search that starts afresh after a near miss would pass them by."""
    secrets = {"A_TOKEN": "abcabd", "B_TOKEN": "bcabcx", "C_TOKEN": "cabe", "D_TOKEN": "xy"}
    holding = {"A": "abcabcabd", "B": "-abcabcx-", "C": "abcabe", "D": "xy"}
    free = {"E": "abcabcab", "F": "xyz"}
    shown = changed_variables(secrets | holding | free)
    assert shown == dict.fromkeys(secrets | holding, "***") | free


def test_no_annotation_of_a_secret_gives_its_data_away():
    secret = {"apiVersion": "v1", "kind": "Secret", "data": {"a": encoded(NEW)}}
    annotations = {
        "older": json.dumps({"data": {"a": OLD}}),
        "packed": "H4sI" + "A" * 200,
        "quoted": f"it is {NEW}",
        "remark": "rotated on Monday",
    }
    desired = save("a.yaml", secret | {"metadata": {"name": "keys"}})
    live = save("b.yaml", secret | {"metadata": {"name": "keys", "annotations": annotations}})
    result = run("diff", desired, live, "--strict", "-o", "json")
    shown = [finding["actual"] for finding in result.objects[0]["findings"]]
    assert shown == ["***", "***", "***", "rotated on Monday"]


def test_a_message_that_quotes_one_is_hidden():
    def messages(text):
        live = deployment(TITLE="Maps")
        live["status"] = {"conditions": [{"type": "Stalled", "status": "True", "message": text}]}
        waiver = {"path": f"{ENV}[TITLE]", "reason": text}
        rules = save("rules.yaml", {"specdrift": 1, "waivers": [waiver]})
        (entry,) = audit([shelf(), live], "--ignore", rules, "-o", "json").objects
        return entry["health"]["message"], entry["notes"][0]["message"]

    assert messages(f"cannot reach postgres://me:{NEW}@db") == ("Stalled is True: ***", "***")
    harmless = 'cannot get token: secret "keys" not found'
    assert messages(harmless) == (f"Stalled is True: {harmless}", harmless)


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
