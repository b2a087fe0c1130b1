"""Clients that hold connections to --listen do not keep others out."""

import contextlib
import re
import socket

import pytest
from background import Background


def connect(job):
    port = job.wait_for(lambda: re.search(r"on port (\d+)", job.err))[1]
    return socket.create_connection(("127.0.0.1", int(port)), timeout=60)


def is_open(client):
    client.setblocking(False)
    try:
        return client.recv(1) != b""
    except BlockingIOError:
        return True
    except ConnectionError:
        return False


@pytest.mark.parametrize("start", [b"", b"GET /metrics HTTP/1.1\r\nAccept: "])
def test_both_paths_answer_while_slow_clients_are_connected(registry, start):
    with Background("audit", "--watch", "--listen", "127.0.0.1:0") as job:
        job.wait_for(lambda: job.get("/metrics")[0] == 200)
        with contextlib.ExitStack() as stack:
            slow = []
            for _ in range(300):
                slow.append(stack.enter_context(connect(job)))
                slow[-1].sendall(start)
            assert job.get("/healthz") == (200, "ok\n")
            assert "specdrift_resource_drifted" in job.get("/metrics")[1]
            # The answers did not wait for the slow clients to time out: only the oldest are gone.
            assert not is_open(slow[0]) and all(map(is_open, slow[-100:]))
            assert job.terminate().status == 0
