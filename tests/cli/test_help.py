"""Help, the man page and the completions agree, and each shell can use its own."""

import functools
import re
import shlex
import shutil

import pytest
from program import ROOT, execute, run
from shelves import write


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@functools.cache
def helps():
    names = re.findall(r"^  (\w+) ", run("--help").out, re.M)
    return {name: run(name, "--help").out for name in names}


def flags_by_command():
    return {
        name: re.findall(r"^  (?:-\w,|   ) (--\S+)", text, re.M) for name, text in helps().items()
    }


def first_words(text):
    return sorted(line.split()[0] for line in text.splitlines())


def test_every_command_has_help_with_examples():
    names = "audit fix health plan probe doctor diff test render lint specs completion"
    assert " ".join(helps()) == names
    for name, text in helps().items():
        assert f"Usage: specdrift {name} " in text and re.search(r"Examples:\n  \S", text)
    assert run("help", "audit").out == run("audit", "-h").out == helps()["audit"]


def test_each_flag_stands_once_under_a_heading_and_names_no_other_command():
    for name, flags in flags_by_command().items():
        assert len(flags) == len(set(flags))
        groups = helps()[name].split("\n\n")[3:]
        assert all(re.match(r"[A-Z].*:\n +-", group) for group in groups)
        others = "|".join(set(helps()) - {name})
        assert not re.search(rf"(?i)\b(for|with|and) ({others})\b", "".join(groups))


def test_the_examples_in_help_use_real_flags():
    for name, text in helps().items():
        for example in re.findall(rf"^  .*specdrift ({name}\b[^>)\n]*)", text, re.M):
            result = run(*shlex.split(example))
            assert not re.search("unknown|usage|takes|needs a value", result.err), example


def test_the_version_is_that_of_the_header():
    header = (ROOT / "detector/specdrift.h").read_text()
    version = re.search(r'#define SPECDRIFT_VERSION "(.*)"', header)[1]
    assert run("--version").out == f"specdrift {version}\n"


def test_the_man_page_has_the_same_flags():
    sections = run("completion", "man").out.replace("\\-", "-").split("\n.SS ")[1:]
    flags = {text.split()[0]: re.findall(r"\\fB(?:-\w, )?(--[\w-]+)", text) for text in sections}
    assert flags == flags_by_command()


@needs("man")
def test_the_man_page_is_typeset_without_warnings():
    result = execute(["man", "--warnings", "-l", write("page.1", run("completion", "man").out)])
    if "minimized" in result.out:
        pytest.skip("man is a stub here")
    assert (result.status, result.err) == (0, "")
    assert "--all-namespaces" in result.out and "EXIT STATUS" in result.out


def bash_offers(*words):
    script = 'source ./completion; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _specdrift\n'
    script += 'printf "%s\\n" "${COMPREPLY[@]}"'
    return execute(["bash", "-c", script, "bash", "specdrift", *words]).out


def fish_offers(*words):
    script = "source completion; complete -C $argv[1]"
    return execute(["fish", "--no-config", "-c", script, " ".join(["specdrift", *words])]).out


@pytest.mark.parametrize(
    "shell, offers", [("bash", bash_offers), pytest.param("fish", fish_offers, marks=needs("fish"))]
)
def test_a_shell_offers_what_help_lists(shell, offers):
    write("completion", run("completion", shell).out)
    assert first_words(offers("")) == sorted(helps())
    assert first_words(offers("audit", "-o", "j")) == ["json", "junit"]
    for name, flags in flags_by_command().items():
        assert first_words(offers(name, "--")) == sorted(flags)


@needs("zsh")
def test_zsh_is_given_what_help_lists():
    write("completion", run("completion", "zsh").out)
    # Its completion system runs only in a line editor, so this records what it would be given.
    script = 'compdef() {}; _arguments() { print -l -- "$@" }; source ./completion\n'
    script += "words=(specdrift $1 --) CURRENT=3; _specdrift"
    for name, flags in flags_by_command().items():
        result = execute(["zsh", "-fc", script, "zsh", name])
        assert (
            re.findall(r"^\*(--[\w-]+)\[[^][]+\](?::[^:\n]+:[^:\n]+)?$", result.out, re.M) == flags
        )
