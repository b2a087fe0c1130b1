"""Names and values stay text in XML, metrics, JSON and terminals."""

import json
import re
import xml.etree.ElementTree as xml

import pytest
from program import FORMATS, execute, run
from shelves import audit, deployment, save, shelf, with_spec, write, written_by

MARKUP = "a\"b'c\\d</failure>&amp;]]><!--} 1"
CONTROLS = "x\033]0;title\a\033[2J\r\n\b\x7f\x9b\u202e\u2028\u2066\uffff"
ACTS_ON_A_TERMINAL = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def everywhere(text):
    live = written_by(text, "TITLE", deployment(text, text, TITLE=text))
    return [shelf(text, text, title=text + "!"), live]


@pytest.mark.parametrize("form", FORMATS)
def test_no_report_or_error_holds_a_control_character(form):
    malformed = shelf(CONTROLS + "2", headless="yes")
    result = audit([*everywhere(CONTROLS), malformed], "-f", CONTROLS, "-v", "-o", form)
    for text in (result.out, result.err):
        assert "\\u001b" in text.lower() and not ACTS_ON_A_TERMINAL.search(text)


@pytest.mark.parametrize(
    "command",
    [
        lambda: with_spec("render", "-f", save("a.yaml", *everywhere(CONTROLS))),
        lambda: run("health", "-f", save("a.yaml", *everywhere(CONTROLS))),
        lambda: run("lint", save("a.yaml", {"specdrift": 1, CONTROLS: 1})),
        lambda: run("test", write(f"{CONTROLS}/live.yaml", "").partition("/")[0]),
        lambda: run(CONTROLS),
    ],
    ids=["render", "health", "lint", "test", "unknown command"],
)
def test_no_other_command_prints_a_control_character(command):
    result = command()
    assert "0;title" in result.out + result.err
    assert not ACTS_ON_A_TERMINAL.search(result.out + result.err)


@pytest.mark.parametrize("text", [MARKUP, CONTROLS], ids=["markup", "controls"])
def test_json_keeps_every_character(text):
    (entry,) = audit(everywhere(text), "-o", "json").objects
    (finding,) = entry["findings"]
    assert entry["name"] == finding["actual"] == finding["manager"] == text


def test_junit_keeps_markup_as_text():
    (case,) = xml.fromstring(audit(everywhere(MARKUP), "-o", "junit").out).iter("testcase")
    assert case.get("name") == f"Shelf {MARKUP}/{MARKUP}"
    assert json.dumps(MARKUP) in case.find("failure").text


def test_junit_spells_out_what_xml_cannot_hold():
    (case,) = xml.fromstring(audit(everywhere(CONTROLS), "-o", "junit").out).iter("testcase")
    assert "\\u001b[2J" in case.get("name") and case.get("name").endswith("\\uffff")


def test_a_file_name_that_is_not_utf8_leaves_reports_readable():
    def report(form):
        return execute(["sh", "-c", f"specdrift audit -f 'caf\udce9' -o {form} 2>/dev/null"])

    assert report("json").json["errors"][0].startswith("caf?: ")
    assert xml.fromstring(report("junit").out).find(".//error").get("message").startswith("caf?: ")


def test_prometheus_labels_are_escaped():
    name = MARKUP + "\nspecdrift_errors 9"
    out = audit(everywhere(name), "-o", "prometheus").out
    label = r'\w+="(?:[^"\\\n]|\\["\\n])*"'
    for line in out.splitlines():
        assert re.fullmatch(rf"# (HELP|TYPE) .*|\w+(\{{{label}(,{label})*\}})? \d+", line)
    assert f",name={json.dumps(name)}}} 1\n" in out
