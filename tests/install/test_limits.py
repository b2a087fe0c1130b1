"""Input past a stated limit is refused in little memory. A sanitizer cannot run under the cap."""

import json
import resource
import subprocess
from pathlib import Path

import pytest
from commands import BUILD, execute

MIB = 1 << 20
CPU_SECONDS = 20
YAML = "apiVersion: example.com/v1\nkind: Shelf\nmetadata: {name: books}\nspec:\n"
JSON = '{"apiVersion": "example.com/v1", "kind": "Shelf", "metadata": {"name": "books"}, "spec": '
ALIASES = "  a0: &a0 [x, x]\n" + "".join(
    f"  a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40)
)
FILES = {
    "large yaml": (lambda: f"{YAML}  a: {'x' * 20 * MIB}", "limit of 8 MiB"),
    "large json": (lambda: f'{JSON}"{"x" * 20 * MIB}"}}', "limit of 8 MiB"),
    "deep yaml": (lambda: f"{YAML}  a: {'[' * MIB}", "limit of 200 levels"),
    "deep block yaml": (lambda: f"{YAML}  {'- ' * MIB}x", "limit of 200 levels"),
    "deep json": (lambda: f"{JSON}{'[' * MIB}{']' * MIB}}}", "limit of 200 levels"),
    "many yaml values": (lambda: f"{YAML}  a: [{'{},' * 2 * MIB}]", "limit of 400000 values"),
    "many json values": (lambda: f"{JSON}[{'{},' * 2 * MIB}1]}}", "limit of 400000 values"),
    "aliases": (lambda: YAML + ALIASES, "alias"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (256 * MIB, 256 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def capped(*arguments, **options):
    return execute(BUILD / "specdrift", *arguments, preexec_fn=cap, **options)


def assert_refused(done, cause):
    assert done.returncode == 2 and cause in done.stderr, done.stderr[:500]
    assert "out of memory" not in done.stderr


def write_spec(value, **let):
    derived = {"apiVersion": "example.com/v1", "kind": "Sign", "metadata": {"name": "a"}}
    resource = {"group": "example.com", "kind": "Shelf", "plural": "shelves", "versions": ["v1"]}
    spec = {"specdrift": 1, "name": "shelf", "resource": resource, "let": let}
    Path("spec").write_text(json.dumps(spec | {"objects": [derived | {"spec": {"a": value}}]}))
    return "spec"


def render(spec, fields="  a: 1"):
    return capped("render", "--spec", spec, "-f", "-", input=YAML + fields)


@pytest.mark.parametrize("reader", [["audit", "-f"], ["lint"]], ids=["manifest", "spec"])
@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit(name, reader):
    content, cause = FILES[name]
    Path("input").write_text(content())
    assert_refused(capped(*reader, "input"), cause)


@pytest.mark.parametrize("line", ["# a comment", "", "---", "{}", "text", "a: b"])
def test_input_that_never_ends(line):
    with subprocess.Popen(["yes", "--", line], stdout=subprocess.PIPE) as endless:
        done = capped("audit", "-f", "-", stdin=endless.stdout)
    assert_refused(done, "limit")


def doubled(first, pattern):
    return {"v0": first} | {f"v{i + 1}": pattern.format(f"v{i}") for i in range(60)}


@pytest.mark.parametrize(
    "expression, let, cause",
    [
        ("(" * 100_000 + "1" + ")" * 100_000, {}, "64"),
        ("1" + " + 1" * 100_000, {}, "64"),
        ("spec.a.all(a, spec.a.all(b, spec.a.all(c, a + b + c >= 0)))", {}, "steps"),
        ("v60", doubled("'text'", "{0} + {0}"), "limit"),
        ("v60", doubled("[1]", "[{0}, {0}]"), "500000"),
    ],
    ids=["brackets", "chain", "steps", "text", "parts"],
)
def test_an_expression_past_a_limit(expression, let, cause):
    spec = write_spec("${" + expression + "}", **let)
    assert_refused(render(spec, f"  a: {list(range(1000))}"), cause)


def test_the_largest_object_that_a_server_stores_is_read():
    done = render(write_spec("${size(spec.a)}"), f"  a: {'x' * 3 * MIB}")
    assert (done.returncode, done.stderr) == (0, "") and f"a: {3 * MIB}\n" in done.stdout
