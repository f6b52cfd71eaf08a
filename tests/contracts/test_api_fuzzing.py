"""Schemathesis, as each role, on a real server and with the ids of real things."""

import base64
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.browser.server import CAST, Client, Server, until
from tests.media import clip_bytes

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
HOOKS = """
import schemathesis
schemathesis.serializer.alias('application/offset+octet-stream', 'application/octet-stream')
"""
EXAMPLES = os.environ.get("LUSWEB_FUZZ_EXAMPLES", "5")
# The routes' table checks that each role is refused the others'.
PATHS = {
    "admin": r"^/api/(services|jobs|snapshots|models|dashboard|schema|.*(close|handover|erase))",
    "nurse": r"^/api/(me|patients/(search/|[^/]+/)?$|visit|uploads|notices"
    r"|exams/[^/]+/(clips/|visit/|move/|corrections/)?$)",
    "physician": r"^/api/(worklist|clips|answers|reports|addenda"
    r"|exams/[^/]+/(reading|claim|draft|rest-normal|sign|notices)|.*turn)",
}


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    server = Server(folder := tmp_path_factory.mktemp("fuzzed")).start()
    server.django(CAST)
    admin, nurse, physician = (Client(server, f"{role}-0") for role in PATHS)
    exam = nurse.send_exam({"R1": clip_bytes(), "R2": b"a shopping list"}, vitals={"spo2": 91})
    found, (service,) = nurse.call("get", f"exams/{exam}/"), admin.call("get", "me/")["roles"]
    answer = physician.call("post", f"clips/{found['clips'][0]['id']}/answers/", {"grade": 1})
    text = {"impression": "Wet.", "plan": "Rest.", "revision": found["exam"]["revision"]}
    report = physician.call("post", f"exams/{exam}/sign/", text)
    job = admin.call("post", f"services/{service}/exports/", {})["id"]
    terms = {"name": "Sprint", "pool": "random", "readers": ["physician-0"], "blind": False}
    ids = {
        "patient": found["exam"]["patient"]["id"],
        "exam": exam,
        "clip": answer["clip"],
        "answer": answer["id"],
        "report": report["id"],
        "service": service,
        "job": job,
        "snapshot": until(lambda: admin.call("get", f"jobs/{job}/")["snapshot"])["id"],
        "notice": nurse.call("get", "visit/")["notices"][0]["id"],
        "sprint": admin.call("post", f"services/{service}/sprints/", terms)["id"],
    }
    metadata = f"exam {base64.b64encode(exam.encode()).decode()},zone UjE="
    tus = {"Tus-Resumable": "1.0.0", "Upload-Length": "40", "Upload-Metadata": metadata}
    ids["upload"] = (
        nurse.post(f"{server.url}/api/uploads/", headers=tus).headers["Location"].split("/")[-2]
    )
    (folder / "hooks.py").write_text(HOOKS)
    lines = (f'"path.{name}_id" = {json.dumps(pk)}' for name, pk in ids.items())
    (folder / "schemathesis.toml").write_text(
        "\n".join(["hooks = 'hooks.py'", "[parameters]", *lines])
    )
    yield server
    server.kill()


@pytest.mark.parametrize("role", PATHS)
def test_no_request_causes_a_server_error_or_an_answer_outside_the_schema(install, role):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{install.url}/api/schema/"]
    command += [f"--header=Authorization: Bearer {role}-0", f"--include-path-regex={PATHS[role]}"]
    command += [
        f"--checks={CHECKS}",
        f"--max-examples={EXAMPLES}",
        "--seed=0",
        "--phases=coverage,fuzzing",
    ]
    done = subprocess.run(
        [*command, "--suppress-health-check=all"],
        cwd=install.log.parent,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-9000:] + install.log.read_text()[-3000:]
