"""The package, the tarball and a clone each run an audit, outside the checkout."""

import re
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


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="dpkg-dev is not installed")
def test_the_debian_package(version):
    make("deb")
    (package,) = BUILD.glob(f"specdrift_{version}_*.deb")
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ["libjansson4", "libyaml-0-2", "libcurl4"])
    listing = output_of("dpkg-deb", "--contents", package)
    assert re.fullmatch(r"((l\S+|.rw.r-.r-.) root/root .*\n)+", listing)
    assert "./usr/share/man/man1/specdrift.1.gz\n" in listing
    output_of("dpkg-deb", "--extract", package, "root")
    assert_audits("root/usr/bin/kubectl-specdrift")


@needs_git
def test_the_tarball(version):
    make("dist")
    output_of("tar", "-xf", BUILD / f"specdrift-{version}.tar.gz")
    assert_builds_and_installs(f"specdrift-{version}")


@needs_git
def test_a_clone():
    output_of("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), "clone")
    assert_builds_and_installs("clone")
