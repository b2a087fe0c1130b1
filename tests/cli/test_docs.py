"""Each `sh` block of the manual runs, and prints the lines of a `text` block that follows it."""

import re
import shutil
from pathlib import Path

import pytest
from program import PROGRAM, ROOT, execute, run
from shelves import write

PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
BUILDS_OR_INSTALLS = re.compile(r"\b(make|apt-get|apt|dpkg|git clone|go build|go get)\s|\.ci/run")
# A command exits with 1 for the drift that its page goes on to show.
GO_ON_AFTER_DRIFT = "trap 'test $? = 1 || exit 2' ERR"


def blocks_in(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.M | re.S)


def examples_in(page):
    blocks = [*blocks_in(page), ("", "")]
    return [
        (script, following if language_after == "text" else "")
        for (language, script), (language_after, following) in zip(blocks, blocks[1:], strict=False)
        if language == "sh" and not BUILDS_OR_INSTALLS.search(script)
    ]


def name_of(page):
    return page.name


@pytest.fixture
def checkout():
    for folder in ["docs", "specs", "tests/fixtures", "adapters/deploy"]:
        shutil.copytree(ROOT / folder, folder)
    Path("build").mkdir()
    Path("build/specdrift").symlink_to(PROGRAM)


@pytest.mark.parametrize("page", filter(examples_in, PAGES), ids=name_of)
def test_the_examples_run_in_order(page, checkout):
    for script, expected in examples_in(page):
        on_failure = GO_ON_AFTER_DRIFT if expected else "set -e"
        result = execute(["bash", "-u", "-o", "pipefail", "-c", f"{on_failure}\n{script}true"])
        assert result.status == 0, script + result.err
        printed = result.out + result.err
        assert [line for line in expected.splitlines() if line not in printed] == []


def test_the_tutorial_needs_nothing_but_the_program():
    script = "".join(script for script, _ in examples_in(ROOT / "docs/tutorial.md"))
    result = execute(["sh", "-eu", "-c", script])
    assert result.status == 0 and result.out.endswith("1 passed, 0 failed\n")


def test_the_annotation_on_the_waivers_page_waives():
    (annotations,) = [text for kind, text in blocks_in(ROOT / "docs/waivers.md") if kind == "yaml"]
    start = f"apiVersion: apps/v1\nkind: Deployment\n{annotations}  name: web\n"
    desired, live = (write(f"{n}.yaml", f"{start}spec: {{replicas: {n}}}\n") for n in (1, 2))
    result = run("diff", desired, live, "-v")
    assert result.status == 0 and "waived    spec.replicas: scaled by hand" in result.out


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors_in(target)), (path, anchor)
