"""Every route, with every role, from inside the service and from outside it."""

import base64
import uuid
from importlib import import_module
from pkgutil import iter_modules

import pytest
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from inference.runtime.bundle import STARTERS, Bundle
from lusweb.accounts.links import join_link
from lusweb.analysis.registry import register
from lusweb.clips import uploads
from lusweb.urls import socket_patterns, urlpatterns
from tests import routes
from tests.clinic import Clinic, Person
from tests.routes import ALL, OWN, PUBLIC

TABLES = [import_module(found.name) for found in iter_modules(routes.__path__, "tests.routes.")]
ROUTES = {name: methods for table in TABLES for name, methods in table.ROUTES.items()}
SOCKETS = {"ws-updates", "ws-exam"}  # tests/browser/test_server.py opens these on a real server.


def test_every_route_and_method_is_listed():
    assert {route.name for route in urlpatterns} == set(ROUTES)
    assert {route.name for route in socket_patterns} == SOCKETS
    for route in urlpatterns:
        if route.name.startswith("api-"):
            methods = {
                m
                for m in ("get", "post", "put", "patch", "delete")
                if hasattr(route.callback.cls, m)
            }
            assert methods == set(ROUTES[route.name]) - {"head"}, route.name


@pytest.fixture
def ids(clinic):
    clip = clinic.clip()
    answer, report = clinic.answer(clip, grade=0), clinic.sign(clip.exam)
    export, exam = clinic.export(), clip.exam
    addendum = clinic.amend(exam)
    clinic.begin_addendum(exam)
    upload = uploads.begin(pk=uuid.uuid4(), user=clinic.nurse.user, exam=exam, zone="L1", length=9)
    terms = {"name": "Sprint", "pool": "random", "readers": ["physician"], "blind": False}
    sprint = clinic.admin.call("post", f"services/{clinic.service.pk}/sprints/", terms)
    model = register(clinic.service, Bundle.load(STARTERS / "view"), clinic.admin.user)
    return {
        "patient_id": exam.patient_id,
        "exam_id": exam.pk,
        "clip_id": clip.pk,
        "answer_id": answer["id"],
        "report_id": report["id"],
        "notice_id": exam.notices.first().pk,
        "addendum_id": addendum["id"],
        "upload_id": upload.pk,
        "sprint_id": sprint["id"],
        "model_id": model.pk,
        "job_id": export["id"],
        "snapshot_id": export["snapshot"]["id"],
        "service_id": clinic.service.pk,
        "member_id": clinic.nurse2.user.memberships.get().pk,
        "user_id": clinic.nurse2.user.pk,
        "token": join_link(clinic.nurse2.user).split("/")[-2],
        "token_id": clinic.nurse.user.tokens.create(name="Script", expires_at=timezone.now()).pk,
        "model": "view",
        "frame": 0,
    } | {
        name: value
        for table in TABLES
        if hasattr(table, "ids")
        for name, value in table.ids(clinic).items()
    }


def test_each_role_gets_what_it_may_and_outsiders_get_404(clinic, ids):
    outsiders, anonymous, wrong = Clinic.make("other-"), Person(), []
    exam = base64.b64encode(str(ids["exam_id"]).encode()).decode()
    headers = {
        "Tus-Resumable": "1.0.0",
        "Upload-Length": "9",
        "Upload-Metadata": f"exam {exam},zone UjE=",
    }
    for route in urlpatterns:
        wanted = list(route.pattern.converters)
        url = reverse(route.name, kwargs={name: ids[name] for name in wanted}) + "?cell=signed"
        is_ours = route.name == "api-uploads" or any(name.endswith("_id") for name in wanted)
        for method, allowed in ROUTES[route.name].items():

            def ask(person, url=url, method=method):
                with transaction.atomic():
                    body = (
                        None
                        if method in ("get", "head")
                        else {"patient": ids["patient_id"], "text": "marbury"}
                    )
                    response = getattr(person, method)(url, body, headers=headers)
                    transaction.set_rollback(True)
                return response

            def expect(who, holds, response, name=route.name, method=method):
                if not holds(response.status_code):
                    wrong.append((name, method, who, response.status_code))

            if allowed == PUBLIC:
                expect("anonymous", lambda status: status == 200, ask(anonymous))
                continue
            expect("anonymous", lambda status: status in (302, 401, 404), ask(anonymous))
            for role in sorted(ALL) if allowed != OWN else ():
                inside, outside = ask(getattr(clinic, role)), ask(getattr(outsiders, role))
                if role in allowed:
                    most = 400 if method in ("get", "head", "delete") else 500
                    expect(
                        role,
                        lambda status, most=most: status < most and status not in (401, 403, 404),
                        inside,
                    )
                else:
                    expect(role, lambda status: status in (403, 404), inside)
                if is_ours:
                    refusals = (404,) if role in allowed else (403, 404)
                    expect(f"outside {role}", refusals.__contains__, outside)
                elif not outside.streaming and b"Marbury" in outside.content:
                    wrong.append((route.name, method, f"outside {role}", "a name"))
    assert wrong == []


def test_an_admin_cannot_choose_another_service(clinic):
    outsider = Clinic.make("other-").admin
    for page in ("people", "service", "exports"):
        assert outsider.get(f"/{page}/?service={clinic.service.pk}").status_code == 404
    clinic.clip()
    outsider.call("get", f"dashboard/?service={clinic.service.pk}", expect=404)
    assert (
        outsider.call("get", "dashboard/")["months"]
        == {}
        != clinic.admin.call("get", "dashboard/")["months"]
    )
