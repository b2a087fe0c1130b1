"""The manual's examples and links. Those that need the sandbox run in tests/install."""

import shutil
from pathlib import Path

import pytest
from manual import (
    assert_example_holds,
    blocks_in,
    dead_links_in,
    examples_in,
    needs_sandbox,
    pages_in,
)
from program import PROGRAM, ROOT, run
from shelves import write

PAGES = pages_in(ROOT)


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
        if not needs_sandbox(script):
            assert_example_holds(script, expected)


def test_the_annotation_on_the_waivers_page_waives():
    (annotations,) = [text for kind, text in blocks_in(ROOT / "docs/waivers.md") if kind == "yaml"]
    start = f"apiVersion: apps/v1\nkind: Deployment\n{annotations}  name: web\n"
    desired, live = (write(f"{n}.yaml", f"{start}spec: {{replicas: {n}}}\n") for n in (1, 2))
    result = run("diff", desired, live, "-v")
    assert result.status == 0 and "waived    spec.replicas: scaled by hand" in result.out


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    assert dead_links_in(page) == []
