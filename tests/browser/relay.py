"""A line to the test's server that can be cut, for browsers that have no switch for going offline."""

import select
import socket
import socketserver
import threading
from contextlib import suppress

from tests.browser.server import free_port


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        with (
            suppress(OSError),
            socket.create_connection(("127.0.0.1", self.server.target_port)) as onward,
        ):
            other_end = {self.request: onward, onward: self.request}
            while not self.server.is_cut:
                for end in select.select(list(other_end), [], [], 0.1)[0]:
                    if self.server.is_cut or not (data := end.recv(65536)):
                        return
                    other_end[end].sendall(data)


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads, request_queue_size = True, 64

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", port := free_port()), _Connection)
        self.url, self.target_port, self.is_cut = f"http://127.0.0.1:{port}", target_port, False
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def cut(self):
        self.is_cut = True

    def mend(self):
        self.is_cut = False

    def __exit__(self, *_):
        self.cut()
        self.shutdown()
        self.server_close()
