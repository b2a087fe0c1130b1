"""Tests `make install` and `make uninstall`."""

from commands import ROOT, assert_audits, files_under, make, output_of

INSTALLED = {
    "bin/specdrift",
    "bin/specdrift-setup",
    "bin/kubectl-specdrift",
    "include/specdrift.h",
    "lib/libspecdrift.a",
    "lib/libspecdrift.so",
    "lib/libspecdrift.so.1",
    "lib/pkgconfig/specdrift.pc",
    "share/bash-completion/completions/specdrift",
    "share/fish/vendor_completions.d/specdrift.fish",
    "share/zsh/site-functions/_specdrift",
    "share/man/man1/specdrift.1",
    "share/specdrift/spec.schema.json",
}
MANUAL = "share/doc/specdrift"


def test_what_is_installed(prefix):
    assert {name for name in files_under(prefix) if not name.startswith(MANUAL)} == INSTALLED
    assert (prefix / MANUAL / "copyright").exists()
    for folder in ["docs", "adapters/deploy"]:
        assert files_under(prefix / MANUAL / folder) == files_under(ROOT / folder)
    page = output_of(prefix / "bin/specdrift", "completion", "man")
    assert (prefix / "share/man/man1/specdrift.1").read_text() == page


def test_the_program_runs_under_both_its_names(prefix):
    assert_audits(prefix / "bin/specdrift")
    assert_audits(prefix / "bin/kubectl-specdrift")


def test_destdir_leaves_no_trace_in_what_it_stages(tmp_path):
    make("install", f"DESTDIR={tmp_path}/stage", f"PREFIX={tmp_path}/final")
    assert not (tmp_path / "final").exists()
    (tmp_path / "stage" / tmp_path.relative_to("/") / "final").rename("final")
    assert files_under(tmp_path / "stage") == set()
    assert (
        f"libdir={tmp_path}/final/lib\n"
        in (tmp_path / "final/lib/pkgconfig/specdrift.pc").read_text()
    )
    assert (tmp_path / "final/lib/libspecdrift.so").exists()
    assert_audits(tmp_path / "final/bin/kubectl-specdrift")


def test_uninstall_removes_its_own_files_and_no_others(tmp_path):
    place = [f"DESTDIR={tmp_path}/the stage", "PREFIX=/my tools"]
    make("install", *place)
    others = {"the stage/my", "the stage/my tools/bin/other"}
    for name in others:
        (tmp_path / name).touch()
    make("uninstall", *place)
    assert files_under(tmp_path) == others
    assert list(tmp_path.rglob("specdrift")) == []
