"""A small FHIR server on loopback: conditional creates and updates, all or nothing."""

import base64
import copy
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

CAPABILITIES = {
    "resourceType": "CapabilityStatement",
    "fhirVersion": "4.0.1",
    "rest": [{"interaction": [{"code": "transaction"}]}],
}
BASIC = "Basic " + base64.b64encode(b"lusweb:s3cret").decode()


def matching(store, kind, query):
    """As R4's search has it: commas are alternatives, and a backslash escapes."""
    (text,) = parse_qs(query)["identifier"]
    wanted = [
        [re.sub(r"\\(.)", r"\1", part) for part in re.findall(r"(?:\\.|[^|\\])+", choice)]
        for choice in re.findall(r"(?:\\.|[^,\\])+", text)
    ]
    return [
        each
        for each in store.values()
        if each["resourceType"] == kind
        and any([held["system"], held["value"]] in wanted for held in each["identifier"])
    ]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        self.server.paths.append(self.path)

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        self.answer(200, self.server.capabilities)

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"])).decode()
        is_token = self.path == "/token"
        if self.headers["Authorization"] != (BASIC if is_token else server.authorization):
            self.answer(401, {})
        elif is_token:
            self.answer(200, {"access_token": "granted"})
        elif self.path == "/r4/Patient/_search":
            found = [{"resource": each} for each in matching(server.store, "Patient", body)]
            self.answer(200, {"resourceType": "Bundle", "type": "searchset", "entry": found})
        elif server.refusals:
            self.answer(*server.refusals.pop(0))
        else:
            assert (self.path, self.headers["Content-Type"]) == ("/r4", "application/fhir+json")
            answer = server.transact(json.loads(body))
            if not server.loses_answers:
                self.answer(200, answer)


class RecordSystem(HTTPServer):
    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.store, self.bundles, self.paths, self.refusals = {}, [], [], []
        self.authorization, self.capabilities, self.loses_answers = None, CAPABILITIES, False
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *args):
        self.shutdown()
        self.server_close()

    def all(self, kind):
        return [each for each in self.store.values() if each["resourceType"] == kind]

    def add_patient(self, system, value, **fields):
        pk = str(len(self.store))
        patient = {"resourceType": "Patient", "id": pk, **fields}
        self.store[f"Patient/{pk}"] = patient | {"identifier": [{"system": system, "value": value}]}
        return f"Patient/{pk}"

    def transact(self, bundle):
        assert bundle["type"] == "transaction"
        self.bundles.append(bundle)
        store, places, statuses = copy.deepcopy(self.store), {}, []
        for entry in bundle["entry"]:
            request, resource = entry["request"], entry["resource"]
            kind, _, query = request["url"].partition("?")
            found = matching(store, kind, query or request["ifNoneExist"])
            assert len(found) <= 1 and kind == resource["resourceType"] and "id" not in resource
            pk = found[0]["id"] if found else str(len(store))
            places[entry["fullUrl"]] = f"{kind}/{pk}"
            if request["method"] == "PUT" or not found:
                store[f"{kind}/{pk}"] = resource | {"id": pk}
            statuses.append({"response": {"status": "200 OK" if found else "201 Created"}})

        def resolved(found):
            place = places.get(found[1], found[1])
            assert place in store
            return f'"reference": "{place}"'

        self.store = json.loads(re.sub(r'"reference": "([^"]+)"', resolved, json.dumps(store)))
        return {"resourceType": "Bundle", "type": "transaction-response", "entry": statuses}
