"""What the tests of the sandbox share."""

import json
import subprocess
import sys
from pathlib import Path

import yaml
from program import PROGRAM, ROOT

OPERATOR = ROOT / "tests/operator"
CRD = OPERATOR / "crd.yaml"
SAMPLE = OPERATOR / "sample.yaml"
GALLERY = [sys.executable, "-B", "-S", str(OPERATOR / "gallery.py")]
DRIVER = PROGRAM.parent / "tests/sandbox_probe"


def gallery(**spec):
    sample = yaml.safe_load(SAMPLE.read_text())
    sample["spec"] |= spec
    return sample


def by_name(objects):
    return {f"{each['kind']}/{each['metadata']['name']}": each for each in objects}


def processes_under(folder):
    """The ids of the processes that work in this folder, or name it in their command."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            facts = f"{(process / 'cwd').readlink()} {(process / 'cmdline').read_bytes()}"
        except OSError:
            continue
        if str(folder) in facts:
            found.append(int(process.name))
    return found


class SandboxError(Exception):
    pass


class Driver:
    """Speaks to tests/support/sandbox_probe.c. Use it in a `with` statement."""

    def __init__(self, command, *flags, program=DRIVER, crd=CRD, **options):
        self.process = subprocess.Popen(
            [program, crd, *flags, "--", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            **options,
        )

    def __enter__(self):
        try:
            self._answer()
        except SandboxError:
            assert self.close() == 2
            raise
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            assert self.close() == 0

    def close(self):
        self.process.stdin.close()
        self.process.stdout.close()
        return self.process.wait(120)

    def _answer(self):
        answer = json.loads(self.process.stdout.readline())
        if "error" in answer:
            raise SandboxError(answer["error"])
        return answer["result"]

    def send(self, action, **arguments):
        print(json.dumps({"do": action, **arguments}), file=self.process.stdin, flush=True)

    def do(self, action, **arguments):
        self.send(action, **arguments)
        return self._answer()

    def install(self, resource, trial=0, namespace=None):
        """Give the outcome of a new trial with this resource."""
        self.do("open", trial=trial, namespace=namespace)
        self.do("create", trial=trial, object=resource)
        self.do("start", trial=trial)
        return self.do("wait", trial=trial)

    def edit(self, trial=0, **spec):
        self.do("patch", trial=trial, object=gallery(), patch={"spec": spec})
        return self.do("wait", trial=trial)

    def objects(self, trial=0):
        return by_name(self.do("objects", trial=trial))
