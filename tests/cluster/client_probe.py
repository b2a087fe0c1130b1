"""Drives tests/support/cluster_probe.c, which exposes the cluster client."""

import json
import os
import subprocess
import time
from dataclasses import dataclass

from control_plane import ROOT

PROGRAM = ROOT / os.environ.get("SPECDRIFT_BUILD", "build/sanitized") / "tests" / "cluster_probe"

CONFIG_MAPS = {"apiVersion": "v1", "kind": "ConfigMap", "plural": "configmaps"}
SECRETS = {"apiVersion": "v1", "kind": "Secret", "plural": "secrets"}
DEPLOYMENTS = {"apiVersion": "apps/v1", "kind": "Deployment", "plural": "deployments"}


@dataclass
class Answer:
    reply: str
    result: object
    message: str
    events: list
    seconds: float

    @property
    def names(self):
        return [event.get("name") for event in self.events]


class Probe:
    """One client, open until `close`."""

    def __init__(self, kubeconfig, *flags):
        command = [PROGRAM, *(["--kubeconfig", kubeconfig] if kubeconfig else []), *flags]
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self._sent_at = time.monotonic()
        self._stderr = None

    def send(self, action, target=None, **fields):
        self._sent_at = time.monotonic()
        command = {"do": action} | (target or {}) | fields
        print(json.dumps(command), file=self.process.stdin, flush=True)

    def next_line(self):
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        return json.loads(line)

    def answer(self):
        events = []
        while "reply" not in (line := self.next_line()):
            events.append(line)
        return Answer(**line, events=events, seconds=time.monotonic() - self._sent_at)

    def ask(self, action, target=None, **fields):
        self.send(action, target, **fields)
        return self.answer()

    def open_failure(self):
        """Why the client could not be opened."""
        self.process.stdin.close()
        self.process.stdin = None
        return self.answer().message

    def close(self):
        """Give all that it wrote to stderr."""
        if self._stderr is None:
            try:
                _, self._stderr = self.process.communicate(timeout=20)
            finally:
                self.process.kill()
            assert self.process.returncode in (0, 1), self._stderr
            assert "Sanitizer" not in self._stderr and "runtime error" not in self._stderr
        return self._stderr
