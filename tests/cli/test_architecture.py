"""Checks the source tree against docs/architecture.md, and the paths that the manual names."""

import re

import pytest
from program import ROOT

ARCHITECTURE = (ROOT / "docs/architecture.md").read_text()
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
INCLUDE_PATH = [ROOT / "detector", ROOT / "adapters", ROOT / "tests"]
PUBLIC_HEADER = ROOT / "detector/specdrift.h"
SOURCE_PATH = re.compile(
    r"(?<![\w/.-])(?:\./)?((?:detector|adapters|specs|tests|docs|\.ci)/[\w./*-]*)"
)


def listed_folders(top):
    """The folders in the page's table for `top`, in the table's order."""
    table = re.search(rf"^\| `{top}/` \|.*\n((?:\|.*\n)+)", ARCHITECTURE, re.M)[1]
    return [ROOT / top / name for name in re.findall(r"^\| `([\w-]+)` \|", table, re.M)]


def headers_included_by(source):
    """The project's own headers, searched for as the compiler would. System ones are left out."""
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', source.read_text(), re.M):
        candidates = (folder / name for folder in [source.parent, *INCLUDE_PATH])
        if header := next((path for path in candidates if path.is_file()), None):
            yield header.resolve()


def paths_in(text):
    """A Go module's git tag, such as adapters/go/vX.Y.Z, counts as the module's folder."""
    return [path.rstrip("./").removesuffix("/vX.Y.Z") for path in SOURCE_PATH.findall(text)]


@pytest.mark.parametrize("top", ["detector", "adapters", "tests"])
def test_the_tables_list_every_folder(top):
    folders = [path for path in (ROOT / top).glob("[!._]*") if path.is_dir()]
    assert sorted(listed_folders(top)) == sorted(folders), "update docs/architecture.md"


@pytest.mark.parametrize("top", ["detector", "adapters"])
def test_a_folder_includes_only_from_those_above_it(top):
    folders = listed_folders(top)
    detector = [ROOT / "detector"] if top == "adapters" else [PUBLIC_HEADER]
    forbidden = [
        f"{source.relative_to(ROOT)} includes {header.relative_to(ROOT)}"
        for row, folder in enumerate(folders)
        for source in folder.rglob("*.[ch]")
        for header in headers_included_by(source)
        if not any(map(header.is_relative_to, detector + folders[: row + 1]))
    ]
    assert forbidden == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_paths_that_a_page_names_exist(page):
    assert [path for path in paths_in(page.read_text()) if not any(ROOT.glob(path))] == []


def test_each_step_of_the_walk_names_functions_that_its_files_define():
    steps = re.findall(r"^\d+\. .*(?:\n   .*)*", ARCHITECTURE, re.M)
    assert steps
    for step in steps:
        code = "".join((ROOT / path).read_text() for path in paths_in(step))
        defined = re.findall(r"^\w.*?(\w+)\(", code, re.M)
        assert [name for name in re.findall(r"`(\w+)\(\)`", step) if name not in defined] == []
