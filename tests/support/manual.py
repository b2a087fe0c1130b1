"""Reads the manual's examples and links, in the checkout or in an installed copy.

Each `sh` block is run, and must print the lines of a `text` block that follows it.
"""

import re

from program import execute

BUILDS_OR_INSTALLS = re.compile(r"\b(make|apt-get|apt|dpkg|git clone|go build|go get)\s|\.ci/run")
# A command exits with 1 for the drift that its page goes on to show.
GO_ON_AFTER_DRIFT = "trap 'test $? = 1 || exit 2' ERR"


def pages_in(folder):
    return [folder / "README.md", *sorted(folder.glob("docs/*.md"))]


def blocks_in(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.M | re.S)


def examples_in(page):
    blocks = [*blocks_in(page), ("", "")]
    return [
        (script, following if language_after == "text" else "")
        for (language, script), (language_after, following) in zip(blocks, blocks[1:], strict=False)
        if language == "sh" and not BUILDS_OR_INSTALLS.search(script)
    ]


def needs_sandbox(script):
    return "-- python3" in script


def assert_example_holds(script, expected):
    on_failure = GO_ON_AFTER_DRIFT if expected else "set -e"
    result = execute(["bash", "-u", "-o", "pipefail", "-c", f"{on_failure}\n{script}true"])
    assert result.status == 0, script + result.err
    printed = result.out + result.err
    assert [line for line in expected.splitlines() if line not in printed] == [], printed


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def dead_links_in(page):
    dead = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_in(target)):
            dead.append(f"{page.name}: {path}#{anchor}")
    return dead
