"""The installed library, as an embedder meets it."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from commands import HEADLESS, ROOT, execute, make, output_of

STRICT = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wundef", "-pedantic", "-Werror"]
SYMBOLS = (ROOT / "tests/compat/symbols.txt").read_text().split()
SAVED_PROGRAM = ROOT / "tests/compat/1/program.c"


@pytest.fixture(autouse=True)
def search_paths(prefix, monkeypatch):
    monkeypatch.setenv("PKG_CONFIG_PATH", str(prefix / "lib/pkgconfig"), prepend=":")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(prefix / "lib"), prepend=":")


def flags(*wanted):
    return shlex.split(output_of("pkg-config", *wanted, "specdrift"))


def build(source, *libraries):
    libraries = libraries or flags("--libs")
    output_of("cc", "-std=c99", *STRICT, *flags("--cflags"), source, *libraries, "-o", "program")
    return "./program"


def dynamic_entries(path, tag):
    return re.findall(rf"{tag} +(\S+)", output_of("objdump", "-p", path))


def test_the_saved_program_with_the_shared_library():
    program = build(SAVED_PROGRAM)
    assert "libspecdrift.so.1" in dynamic_entries(program, "NEEDED")
    assert output_of(program) == "ok\n"


def test_the_saved_program_linked_statically():
    program = build(SAVED_PROGRAM, "-static", *flags("--libs", "--static"))
    assert dynamic_entries(program, "NEEDED") == []
    assert output_of(program) == "ok\n"


def test_pkg_config_gives_the_programs_version(prefix):
    assert flags("--modversion") == output_of(prefix / "bin/specdrift", "--version").split()[1:]


@pytest.mark.parametrize(
    "compiler, standard", [("cc", "c99"), ("c++", "c++11"), ("clang", "c99"), ("clang++", "c++11")]
)
def test_the_header_stands_alone(compiler, standard):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    source = Path("alone.cc" if "++" in standard else "alone.c")
    source.write_text(
        "#include <specdrift.h>\n#include <specdrift.h>\n"
        "specdrift_options options = SPECDRIFT_OPTIONS_INIT;\n"
        "int main(void) { return !specdrift_version(); }\n"
    )
    output_of(compiler, f"-std={standard}", *STRICT, source, *flags("--cflags", "--libs"))
    assert execute("./a.out").returncode == 0


def test_the_soname_and_what_it_needs(prefix):
    library = prefix / "lib/libspecdrift.so"
    assert dynamic_entries(library, "SONAME") == ["libspecdrift.so.1"]
    needed = {name.split(".")[0] for name in dynamic_entries(library, "NEEDED")}
    assert {name for name in needed if not name.startswith("ld-")} == {"libjansson", "libc"}


@pytest.mark.parametrize("name, table", [("libspecdrift.so", "-D"), ("libspecdrift.a", "-g")])
def test_the_exported_symbols_are_the_listed_ones(prefix, name, table):
    listing = output_of("nm", table, "--defined-only", prefix / "lib" / name)
    assert sorted(re.findall(r"^\w+ \w (\S+)$", listing, re.M)) == SYMBOLS


def blocks_of_the_manual(language):
    page = (ROOT / "docs/embedding.md").read_text()
    return re.findall(rf"^```{language}\n(.*?)^```$", page, re.M | re.S)


def build_example(index):
    blocks = blocks_of_the_manual("c")
    assert len(blocks) == 2, "each example needs a test"
    Path("example.c").write_text(blocks[index])
    return build("example.c")


def saved_as_json(name, value):
    Path(name).write_text(json.dumps(value))
    return name


def first_object_in(name):
    return next(yaml.safe_load_all((HEADLESS / name).read_text()))


SCALING_PATCH = [
    {"op": "test", "path": "/metadata/generation", "value": 3},
    {"op": "replace", "path": "/spec/replicas", "value": 2},
]


@pytest.fixture
def scaled_pair():
    desired, live = first_object_in("live.yaml"), first_object_in("live.yaml")
    desired["spec"]["replicas"] = 2
    return saved_as_json("desired.json", desired), saved_as_json("live.json", live)


def test_the_manuals_example_of_comparing(scaled_pair):
    assert json.loads(output_of(build_example(0), *scaled_pair)) == SCALING_PATCH


def test_the_manuals_paths_are_all_that_a_program_needs(scaled_pair, tmp_path, monkeypatch):
    make("install", f"PREFIX={tmp_path}/opt")
    monkeypatch.setenv("PREFIX", f"{tmp_path}/opt")
    monkeypatch.delenv("PKG_CONFIG_PATH")
    monkeypatch.delenv("LD_LIBRARY_PATH")
    Path("main.c").write_text(blocks_of_the_manual("c")[0])
    (session,) = blocks_of_the_manual("console")
    script = re.sub(r"^\$ ", "", session, flags=re.M)
    assert json.loads(output_of("sh", "-euc", script)) == SCALING_PATCH


def test_the_manuals_python_caller(scaled_pair):
    (program,) = blocks_of_the_manual("python")
    python = sys.executable, "-c", program
    assert json.loads(output_of(*python, *scaled_pair)) == SCALING_PATCH
    assert output_of(*python, "live.json", "live.json") == ""
    refused = execute(*python, saved_as_json("list.json", []), "live.json")
    assert refused.returncode == 1 and "must be maps" in refused.stderr


def test_the_manuals_comparator_finds_what_the_spec_does(prefix):
    files = [saved_as_json(name, first_object_in(name)) for name in ["resource.yaml", "live.yaml"]]
    (by_comparator,) = json.loads(output_of(build_example(1), *files))["objects"]
    report = output_of(prefix / "bin/specdrift", "audit", "-f", HEADLESS, "-ojson", "--exit-zero")
    by_spec = json.loads(report)["resources"][0]["objects"][0]
    assert by_comparator["findings"] == by_spec["findings"] != []
    assert by_comparator["patch"] == by_spec["patch"]
