"""A reader who has only the Debian package can follow all of its manual."""

import os
import re
import shutil
from pathlib import Path

import pytest
from commands import BUILD, assert_audits, execute, make, output_of
from manual import assert_example_holds, dead_links_in, examples_in, needs_sandbox, pages_in

pytestmark = pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="it needs dpkg-dev")
MANUAL = "usr/share/doc/specdrift"


@pytest.fixture(scope="module")
def package():
    make("deb")
    version = output_of(BUILD / "specdrift", "--version").split()[1]
    (path,) = BUILD.glob(f"specdrift_{version}_*.deb")
    return path


@pytest.fixture(scope="module")
def root(package, tmp_path_factory):
    folder = tmp_path_factory.mktemp("root")
    output_of("dpkg-deb", "--extract", package, folder)
    return folder


@pytest.fixture
def new_user(root, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(root / "usr/bin"), prepend=os.pathsep)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("KUBEBUILDER_ASSETS", raising=False)


def test_its_dependencies_and_its_files(package, root):
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ["libjansson4", "libyaml-0-2", "libcurl4"])
    listing = output_of("dpkg-deb", "--contents", package)
    assert re.fullmatch(r"((l\S+|.rw.r-.r-.) root/root .*\n)+", listing)
    assert "./usr/share/man/man1/specdrift.1.gz\n" in listing
    assert_audits(root / "usr/bin/kubectl-specdrift")


def test_every_link_leads_somewhere(root):
    assert [link for page in pages_in(root / MANUAL) for link in dead_links_in(page)] == []


@pytest.mark.skipif(not shutil.which("micromamba"), reason="it would download the servers")
def test_every_example_runs_after_the_one_set_up_command(root, new_user, tmp_path, monkeypatch):
    assert output_of("specdrift-setup").endswith("The sandbox is ready.\n")
    assert output_of("specdrift-setup") == "The sandbox is ready.\n"
    probed = set()
    for page in pages_in(root / MANUAL):
        monkeypatch.chdir(shutil.copytree(root / MANUAL, tmp_path / page.stem))
        for script, expected in examples_in(page):
            # A probe takes a while, and the README shows the same one as a guide.
            if (script, expected) not in probed:
                assert_example_holds(script, expected)
            if needs_sandbox(script):
                probed.add((script, expected))


def test_a_download_with_the_wrong_checksum_leaves_nothing(root, new_user, monkeypatch):
    tools = Path("tools").resolve()
    tools.mkdir()
    for name in ["rm", "mkdir", "uname", "sha512sum"]:
        (tools / name).symlink_to(shutil.which(name))
    for name in ["bwrap", "skopeo", "umoci", "python3", "update-ca-certificates", "curl"]:
        (tools / name).write_text('#!/bin/sh\necho spoilt >"$3"\n')
        (tools / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tools))
    done = execute(root / "usr/bin/specdrift-setup")
    assert done.returncode == 2 and "has the wrong checksum" in done.stderr
    assert list(Path("cache/specdrift").iterdir()) == []
