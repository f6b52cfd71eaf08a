"""A stand-in for a browser's push service, on loopback, with the browser's own keys."""

import base64
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import http_ece
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat


def encoded(raw):
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


class PushService:
    def __init__(self):
        self.posts, self.status, self.location = [], 201, None
        self._key, self._secret = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                service.posts.append((self.path[1:], self.headers, body))
                self.send_response(service.status)
                if service.location:
                    self.send_header("Location", service.location)
                self.send_header("Content-Length", "0")
                self.end_headers()

            def log_message(self, *arguments):
                pass

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def subscription(self, name):
        point = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        keys = {"p256dh": encoded(point), "auth": encoded(self._secret)}
        return {"endpoint": f"{self.origin}/{name}", "keys": keys}

    def take(self):
        """What has come since the last time, as each browser would decrypt it."""
        posts, self.posts = self.posts, []
        keys = {"private_key": self._key, "auth_secret": self._secret}
        return [(name, json.loads(http_ece.decrypt(body, **keys))) for name, _, body in posts]
