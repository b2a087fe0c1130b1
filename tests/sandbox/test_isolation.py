"""What the operator can reach, and what is left once the sandbox has gone."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from control_plane import wait_until
from sandboxes import (
    CRD,
    DRIVER,
    GALLERY,
    OPERATOR,
    Driver,
    SandboxError,
    gallery,
    processes_under,
)

NOBODY = 65534

# Its arguments are a port, a Unix socket, a file and a folder, all of the test's own making.
LOOK_AROUND = """
import json, os, socket, sys
port, unix_socket, file, scratch = sys.argv[1:]
def works(action):
    try:
        action()
        return True
    except OSError:
        return False
print(json.dumps({
    "variables": dict(os.environ),
    "home": os.listdir(os.environ["HOME"]),
    "port": works(lambda: socket.create_connection(("127.0.0.1", int(port)))),
    "unix": works(lambda: socket.socket(socket.AF_UNIX).connect(unix_socket)),
    "pair": works(socket.socketpair),
    "datagram pair": works(lambda: socket.socketpair(type=socket.SOCK_DGRAM)),
    "reads": works(lambda: open(file).read()),
    "writes": works(lambda: open(file, "a").close()),
    "sandbox": [os.listdir(entry) for entry in os.scandir(scratch)],
}))
"""


def look_around(tmp_path, *flags):
    file = tmp_path / "file"
    file.write_text("text")
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as unix:
        unix.bind(str(tmp_path / "socket"))
        unix.listen()
        arguments = [str(tcp.getsockname()[1]), unix.getsockname(), file, tmp_path / "scratch"]
        command = [sys.executable, "-c", LOOK_AROUND, *arguments]
        with Driver(command, "--env", "GIVEN=a=b", *flags) as sandbox:
            return json.loads(sandbox.install(gallery())["log"])


def test_the_operator_reads_files_and_reaches_nothing(tmp_path, scratch, monkeypatch):
    monkeypatch.setenv("CALLERS_SECRET", "hidden")
    seen = look_around(tmp_path)
    names = set(seen["variables"]) - {"PWD", "LC_CTYPE"}  # Bubblewrap's and Python's own.
    assert names == {"GIVEN", "HOME", "KUBECONFIG", "PATH", "WATCH_NAMESPACE"}
    assert seen["variables"]["GIVEN"] == "a=b"
    assert (seen["home"], seen["sandbox"]) == ([], [[]])
    assert [seen[key] for key in ("reads", "writes", "port", "unix")] == [True, False, False, False]
    assert (seen["pair"], seen["datagram pair"]) == (True, False)
    assert not list(scratch.iterdir())


def test_without_isolation_the_same_look_finds_all(tmp_path, scratch):
    seen = look_around(tmp_path, "--no-isolation")
    assert all(seen[key] for key in ("reads", "writes", "port", "unix", "datagram pair"))
    assert seen["home"] == []


# It prints which of the files in its list it can read. The list's own name is all that it is told.
READ_ALL = """
import json, sys
def text_of(path):
    try:
        return open(path).read()
    except OSError:
        return ""
print(json.dumps([name for name, path in json.load(open(sys.argv[1])).items() if text_of(path)]))
"""


@pytest.mark.parametrize(
    ("current", "also_seen"),
    [
        ("home/project", {"home/project/source"}),
        ("home", set()),
        (".", {"elsewhere/notes"}),
    ],
)
def test_the_home_folder_and_the_kubeconfig_stay_hidden(tmp_path, monkeypatch, current, also_seen):
    named = {"home/named", "home/tools/module.py", "elsewhere/by-variable"}
    private = {"home/.kube/cache", "home/.ssh/id", "home/project/admin", "home/project/admin.key"}
    names = named | private | {"home/project/source", "elsewhere/notes", "elsewhere/linked"}
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("made up")
    home = tmp_path / "home"
    (home / ".kube/config").symlink_to(tmp_path / "elsewhere/linked")
    users = [{"name": "admin", "user": {"client-key": "admin.key"}}]
    (home / "project/admin").write_text(json.dumps({"users": users}))
    (home / "tools/look.py").write_text(READ_ALL)
    (home / "list").write_text(json.dumps({name: str(tmp_path / name) for name in names}))
    (tmp_path / "link").symlink_to("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("KUBECONFIG", str(home / "project/admin"))
    # Not even the command can open the home folder as a whole, or a kubeconfig.
    words = [f"--config={home}/named", home, home / ".kube/cache", home / "project/admin"]
    command = [sys.executable, home / "tools/look.py", tmp_path / "link/list", *words]
    variable = f"FILE={tmp_path}/elsewhere/by-variable"
    with Driver(command, "--env", variable, cwd=tmp_path / current) as sandbox:
        assert set(json.loads(sandbox.install(gallery())["log"])) == named | also_seen


def test_a_root_that_holds_the_home_folder_does_not_show_it():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        files = {key: Path(name, key) for key in ("home/notes", "kubeconfig", "beside")}
        for path in files.values():
            path.parent.mkdir(exist_ok=True)
            path.write_text("made up")
        Path(name, "list").write_text(json.dumps(files, default=str))
        own = {"HOME": f"{name}/home", "KUBECONFIG": f"{name}/kubeconfig"}
        command = [sys.executable, "-c", READ_ALL, f"{name}/list"]
        with Driver(command, "--root", "/", env=os.environ | own) as sandbox:
            assert json.loads(sandbox.install(gallery())["log"]) == ["beside"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_nothing_behind(scratch, number):
    with Driver([*GALLERY, scratch]) as sandbox:
        sandbox.install(gallery())
        assert len(processes_under(scratch)) >= 4
        sandbox.send("wait", patience=100)
        sandbox.process.send_signal(number)
        sandbox.process.stdin.close()
        assert sandbox.process.wait(60) == -number
    if number == signal.SIGKILL:
        wait_until(lambda: not processes_under(scratch))
    assert (processes_under(scratch), list(scratch.iterdir())) == ([], [])


def test_a_refused_crd_leaves_nothing_behind(tmp_path, scratch):
    crd = tmp_path / "crd.yaml"
    crd.write_text(CRD.read_text().replace("type: boolean", "type: truth"))
    refusal = pytest.raises(SandboxError, match=r"the CRD galleries\.example\.com was refused")
    with refusal, Driver(GALLERY, crd=crd):
        pass
    assert (processes_under(scratch), list(scratch.iterdir())) == ([], [])


def test_missing_parts_are_named(tmp_path, monkeypatch):
    def complaint(command):
        with pytest.raises(SandboxError) as caught, Driver(command):
            pass
        return str(caught.value)

    assert "no such program" in complaint([tmp_path / "manager"])
    monkeypatch.setenv("PATH", str(tmp_path))
    assert re.search("bubblewrap.*specdrift-setup.*--no-isolation", complaint(GALLERY))
    monkeypatch.delenv("KUBEBUILDER_ASSETS")
    assert re.search("kube-apiserver.*specdrift-setup", complaint(GALLERY))


def test_a_kernel_that_forbids_isolation_gets_a_refusal():
    forbid = 'echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"'
    inside = ["unshare", "--map-root-user", "sh", "-c", forbid, "sh"]
    done = subprocess.run([*inside, DRIVER, CRD, "--", *GALLERY], input=b"", capture_output=True)
    assert done.returncode == 2
    assert b"cannot be isolated" in done.stdout and b"--no-isolation" in done.stdout


def test_it_needs_no_root(servers):
    """Root runs it as nobody, from a folder that nobody can read."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        shutil.copytree(OPERATOR, folder / "operator")
        for program in (DRIVER, servers / "etcd", servers / "kube-apiserver"):
            shutil.copy(program, folder)
        with Driver(
            ["python3", "-B", "operator/gallery.py"],
            program=folder / DRIVER.name,
            crd="operator/crd.yaml",
            cwd=folder,
            env={"PATH": "/usr/bin:/bin", "KUBEBUILDER_ASSETS": name},
            **({"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.getuid() == 0 else {}),
        ) as sandbox:
            assert sandbox.install(gallery())["state"] == "finished"
            assert "Deployment/holiday" in sandbox.objects()
