"""The report for people."""

import json
import re

import pytest
from program import HEADLESS, run, run_on_terminal
from shelves import ENV, audit, deployment, shelf, written_by


def test_drift_shows_the_field_both_values_the_writer_and_the_next_step():
    live = written_by("kubectl-edit", "TITLE", deployment(TITLE="Films"))
    live["metadata"]["managedFields"][0]["time"] = "2030-01-02T03:04:05Z"
    waiver = dict(kind="Deployment", name="books", path=f"{ENV}[TITLE].value")
    waiver |= dict(manager="kubectl-edit", reason="set by hand on purpose")
    assert audit([shelf(), live]).out.splitlines()[:9] == [
        "drifted   Shelf library/books",
        "  Deployment books",
        f"    changed   {ENV}[TITLE].value",
        "      because spec.title",
        '      wants   "Books"',
        '      has     "Films", written by kubectl-edit',
        "      edited  by kubectl-edit, at 2030-01-02T03:04:05Z or before",
        f"      waiver  {json.dumps(waiver)}",
        "    next      Patch it: -o kubectl prints the command. It restarts the pods.",
    ]


def test_a_clean_run_is_one_line():
    result = run("diff", HEADLESS / "live.yaml", HEADLESS / "live.yaml")
    assert result.out == "Checked 4 resources with 4 objects: 4 in sync; nothing unchecked.\n"
    assert (result.status, result.err) == (0, "")


def test_a_clean_run_says_how_much_it_could_not_check():
    objects = [shelf(image=None), deployment()]
    (line,) = audit(objects).out.splitlines()
    assert "1 in sync; 1 place unchecked" in line and "-v tells more" in line
    assert re.search(r"unchecked \S+\.image: .*shelf\.image", audit(objects, "-v").out)


def test_an_ignored_field_is_told_without_being_asked():
    result = audit([shelf(colour="red"), deployment()])
    assert result.status == 0
    assert "ignored   spec.colour: " in result.out


def test_a_missing_object_has_a_next_step_of_its_own():
    out = audit([shelf()], "--complete").out
    assert "missing   the whole object" in out and "next      Restart the operator" in out


def test_long_values_are_cut_to_where_they_differ():
    objects = [shelf(title="é" * 300 + "new"), deployment(TITLE="é" * 300 + "old")]
    out = audit(objects).out
    assert re.search(r'wants   \.\.\.é{10,40}new"\n +has     \.\.\.é{10,40}old"', out)
    assert "é" * 300 + "old" in audit(objects, "-v").out


def test_colour_is_all_that_a_terminal_adds():
    coloured = run_on_terminal("audit", "-f", HEADLESS).out
    assert coloured.startswith("\033[1;31mdrifted")
    assert re.sub("\033\\[[0-9;]+m", "", coloured) == run("audit", "-f", HEADLESS).out


@pytest.mark.parametrize("name, value", [("NO_COLOR", "1"), ("TERM", "dumb")])
def test_a_terminal_may_refuse_colour(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert run_on_terminal("audit", "-f", HEADLESS).out == run("audit", "-f", HEADLESS).out


def test_an_empty_no_color_counts_as_unset(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "")
    assert "\033[" in run_on_terminal("audit", "-f", HEADLESS).out
