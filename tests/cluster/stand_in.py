"""Loopback servers for what a real API server cannot be made to do."""

import contextlib
import http.client
import json
import select
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class Exchange(BaseHTTPRequestHandler):
    """One request, and the ways to answer it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(
            {
                "method": self.command,
                "path": self.path,
                "headers": self.headers,
                "body": self.body,
                "connection": self.client_address,
            }
        )
        self.query = dict(parse_qsl(urlsplit(self.path).query))
        script = self.server.script
        step = script.pop(0) if len(script) > 1 else script[0]
        step(self)

    do_PATCH = do_POST = do_PUT = do_CONNECT = do_GET

    def handle(self):
        with contextlib.suppress(OSError):  # The client may hang up at any time.
            super().handle()

    def log_message(self, *_):
        pass

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def answer(self, body, status=200, headers=None):
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
        self.begin(status, {"Content-Length": len(body)} | (headers or {}))
        self.wfile.write(body)


class StandIn(ThreadingHTTPServer):
    """Answers each request with the next step of a script, whose last step repeats."""

    def __init__(self, script, certificate=None):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.script = list(script)
        self.requests = []
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(*certificate)
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


# ---- Steps ----


def answer(body, status=200, headers=None):
    return lambda exchange: exchange.answer(body, status, headers)


def refuse(code, message="", **fields):
    return answer({"kind": "Status", "code": code, "message": message} | fields, code)


def page(*names, token=""):
    items = [{"metadata": {"name": name}} for name in names]
    metadata = {"resourceVersion": "7", "continue": token}
    return answer(
        {"kind": "ConfigMapList", "apiVersion": "v1", "metadata": metadata, "items": items}
    )


def hang_up(after=None):
    """Close the connection, at once or after the start of a body."""

    def step(exchange):
        exchange.close_connection = True
        if after:
            exchange.begin(200, {"Content-Length": len(after) + 1000})
            exchange.wfile.write(after)

    return step


def never_end(start, filler):
    def step(exchange):
        exchange.begin(200, {"Connection": "close"})
        exchange.wfile.write(start)
        block = filler * (2**20 // len(filler))
        while True:
            exchange.wfile.write(block)

    return step


def stall(exchange):
    """Say nothing until the client hangs up."""
    exchange.close_connection = True
    exchange.rfile.read(1)


def tunnel_to(port):
    """Act as a proxy that leads to one loopback port, whichever host is asked for."""

    def step(exchange):
        exchange.close_connection = True
        exchange.begin(200, {})
        with socket.create_connection(("127.0.0.1", port)) as server:
            peer_of = {server: exchange.connection, exchange.connection: server}
            while True:
                for source in select.select(list(peer_of), [], [])[0]:
                    if not (data := source.recv(65536)):
                        return
                    peer_of[source].sendall(data)

    return step


def is_write(exchange):
    """Whether it is a patch, and no dry run."""
    return exchange.command == "PATCH" and "dryRun" not in exchange.query


def relay_to(cluster, before):
    """Pass each request on to the real server, unless `before(exchange)` gives another step."""

    def step(exchange):
        if other_step := before(exchange):
            return other_step(exchange)
        exchange.close_connection = True
        trust = ssl.create_default_context(cafile=cluster.ca)
        server = http.client.HTTPSConnection("127.0.0.1", cluster.port, context=trust)
        with contextlib.closing(server), contextlib.suppress(http.client.HTTPException):
            server.request(exchange.command, exchange.path, exchange.body, dict(exchange.headers))
            response = server.getresponse()
            headers = {name: value for name, value in response.getheaders() if "Content" in name}
            exchange.begin(response.status, headers | {"Connection": "close"})
            while data := response.read1():
                exchange.wfile.write(data)

    return step
