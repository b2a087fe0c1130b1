"""The tarball and a clone each run an audit, outside the checkout."""

import shutil
from pathlib import Path

import pytest
from commands import BUILD, ROOT, assert_audits, execute, make, output_of

needs_git = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is no git checkout")


@pytest.fixture
def version():
    return output_of(BUILD / "specdrift", "--version").split()[1]


def assert_builds_and_installs(source):
    prefix = Path("prefix").resolve()
    done = execute("make", "-j2", "-C", source, "CFLAGS=-O0", "install", f"PREFIX={prefix}")
    assert (done.returncode, done.stderr) == (0, "")
    shutil.move(f"{source}/docs/examples/headless", "example")
    shutil.rmtree(source)
    assert_audits(prefix / "bin/specdrift", "example")


@needs_git
def test_the_tarball(version):
    make("dist")
    output_of("tar", "-xf", BUILD / f"specdrift-{version}.tar.gz")
    assert_builds_and_installs(f"specdrift-{version}")


@needs_git
def test_a_clone():
    output_of("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), "clone")
    assert_builds_and_installs("clone")
