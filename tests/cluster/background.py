"""Runs of specdrift that a test follows while they go on."""

import contextlib
import json
import os
import pty
import re
import subprocess
import tempfile
from http.client import HTTPConnection
from pathlib import Path

from control_plane import wait_until
from program import PROGRAM, Run


def shown_on_a_terminal(*arguments):
    """What a run writes to standard error, when that is a terminal."""
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    command = [PROGRAM, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env=environment):
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # That is how a terminal says that it has ended.
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    return shown.decode()


class Background:
    """A run that a test follows and acts on. Use it in a `with` statement."""

    def __init__(self, *arguments, terminal=False):
        self._folder = tempfile.TemporaryDirectory()
        self._out, self._err = (Path(self._folder.name, name) for name in ("out", "err"))
        self._keyboard, self._stdin = pty.openpty() if terminal else os.pipe()[::-1]
        self._lines_taken = 0
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(
                [PROGRAM, *map(str, arguments)], stdin=self._stdin, stdout=out, stderr=err
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        print(self._out.read_text(), self.err)  # pytest shows it if the test fails.
        os.close(self._keyboard)
        os.close(self._stdin)
        self._folder.cleanup()

    @property
    def err(self):
        return self._err.read_text()

    @property
    def lines(self):
        return self._out.read_text().split("\n")[:-1]

    def wait_for(self, condition):
        def is_met():
            has_ended = self.process.poll() is not None
            result = condition()
            assert result or not has_ended, f"it ended with {self.process.returncode}"
            return result

        return wait_until(is_met)

    def wait_to_say(self, words, times=1):
        self.wait_for(lambda: self.err.count(words) >= times)

    def next_line(self):
        self.wait_for(lambda: len(self.lines) > self._lines_taken)
        self._lines_taken += 1
        return self.lines[self._lines_taken - 1]

    def next_event(self):
        return json.loads(self.next_line())

    def get(self, path, method="GET"):
        """The status and the body of an answer from the server of --listen."""
        port = self.wait_for(lambda: re.search(r"on port (\d+)", self.err))[1]
        with contextlib.closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request(method, path)
            answer = connection.getresponse()
            return answer.status, answer.read().decode()

    def type(self, line):
        os.write(self._keyboard, f"{line}\n".encode())

    def finish(self):
        return Run(self.process.wait(60), self._out.read_text(), self.err)

    def terminate(self):
        self.process.terminate()
        return self.finish()
