"""The public address of a job: it redirects each visitor to the next gateway in turn."""

import itertools
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from salticid.fetch.listening import name_in


@contextmanager
def redirecting(listener: socket.socket, ports: Sequence[int]) -> Iterator[None]:
    turns = itertools.cycle(ports)

    class Redirect(BaseHTTPRequestHandler):
        timeout = 5

        def do_GET(self) -> None:
            host = name_in(self.headers.get("Host", ""))
            if not host or self.path.partition("?")[0] != "/":
                self.send_error(404 if host else 400)
                return
            self.send_response(302)
            self.send_header("Location", f"//{host}:{next(turns)}/")
            self.send_header("Cache-Control", "no-store")
            self.end_headers()

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    class Front(ThreadingTCPServer):
        daemon_threads = True

        def handle_error(self, request: object, client_address: object) -> None:
            pass  # Visitors hang up.

    with Front(listener.getsockname(), Redirect, bind_and_activate=False) as server:
        server.socket.close()
        server.socket = listener
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
