"""A fixed cast for the web tests: one service's team, and an outsider in every role."""

import uuid
from dataclasses import dataclass
from datetime import date
from types import SimpleNamespace

from asgiref.sync import async_to_sync
from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from lusweb.accounts import logins
from lusweb.accounts.models import Membership, Service, User
from lusweb.analysis.predictions import by_api_key
from lusweb.analysis.worker import analyse_clip
from lusweb.clips.models import Run
from lusweb.exams.models import Clip, Exam, Patient
from lusweb.exams.patients import save_patient
from lusweb.research.models import Job
from lusweb.research.worker import run_job
from lusweb.storage.files import dispose_of_due
from tests.media import NAME, clip_bytes

ROLES = {
    "nurse": "nurse",
    "nurse2": "nurse",
    "physician": "physician",
    "physician2": "physician",
    "physician3": "physician",
    "admin": "admin",
}


class Person(APIClient):
    def __init__(self, name=None, service=None, role=None):
        super().__init__()
        self.default_format = "json"
        if name:
            self.user = User.objects.create(
                username=name, name=name.title(), email=f"{name}@example.org"
            )
            Membership.objects.create(user=self.user, service=service, role=role)
            self.sign_in()

    def sign_in(self):
        self.force_login(self.user)
        self.change_session(**{logins.VERIFIED: self.user.pk})

    def change_session(self, **values):
        (session := self.session).update(values)
        session.save()

    def call(self, method, path, data=None, expect=None):
        response = getattr(self, method)(f"/api/{path}", data)
        assert response.status_code == expect if expect else response.status_code < 300, (
            response.content
        )
        return response.json() if "json" in response.get("Content-Type", "") else response

    def download(self, path):
        async def collect(chunks):
            return b"".join([chunk async for chunk in chunks])

        return async_to_sync(collect)(self.call("get", path).streaming_content)


@dataclass
class Clinic:
    service: Service
    nurse: Person
    nurse2: Person
    physician: Person
    physician2: Person
    physician3: Person
    admin: Person

    @classmethod
    def make(cls, prefix=""):
        service = Service.objects.create(name=f"{prefix}Care", blind_percent=0)
        return cls(
            service, **{name: Person(prefix + name, service, role) for name, role in ROLES.items()}
        )

    def patient(self, name=NAME, **fields):
        fields = {"birth_date": date(1941, 3, 9), "research_consent": True} | fields
        return save_patient(Patient(service=self.service), by=self.nurse.user, name=name, **fields)

    def exam(self, patient=None, **details):
        pk = uuid.uuid4()
        self.nurse.call(
            "put", f"exams/{pk}/", {"patient": (patient or self.patient()).pk, **details}
        )
        return Exam.objects.get(pk=pk)

    def upload(self, exam, zone="R1", content=None, **fields):
        file = SimpleUploadedFile(f"{NAME}.mp4", clip_bytes() if content is None else content)
        data = {"file": file, "zone": zone, **fields}
        response = self.nurse.post(f"/api/exams/{exam.pk}/clips/", data, format="multipart")
        assert response.status_code == 201, response.content
        return Clip.objects.get(pk=response.json()["clips"][-1]["id"])

    def clip(self, exam=None, zone="R1", content=None, **fields):
        clip = self.upload(exam or self.exam(), zone, content, **fields)
        work_off()
        return Clip.objects.get(pk=clip.pk)

    def reading(self, exam, who=None):
        return (who or self.physician).call("get", f"exams/{exam.pk}/reading/")

    def answer(self, clip, who=None, expect=None, **findings):
        return (who or self.physician).call("post", f"clips/{clip.pk}/answers/", findings, expect)

    def sign(self, exam, who=None, expect=None, **fields):
        text = {
            "impression": "Dry lungs.",
            "plan": "Carry on.",
            "revision": Exam.objects.get(pk=exam.pk).revision,
        }
        return (who or self.physician).call("post", f"exams/{exam.pk}/sign/", text | fields, expect)

    def begin_addendum(self, exam, who=None):
        return (who or self.physician).call("put", f"exams/{exam.pk}/draft/", {"is_addendum": True})

    def amend(self, exam, who=None, expect=None, **fields):
        text = {"text": "One more thing.", "revision": Exam.objects.get(pk=exam.pk).revision}
        path = f"reports/{exam.reports.latest('created_at').pk}/addenda/"
        return (who or self.physician).call("post", path, text | fields, expect)

    def correct(self, exam, who=None, expect=None, **fields):
        path, reason = f"exams/{exam.pk}/corrections/", {"reason": "Mistyped"}
        return (who or self.nurse).call("post", path, reason | fields, expect)

    def job(self, path, data=None, **files):
        """Start an admin's job, let it run, and return it. A bare path is one of this service's."""
        path = path if path.count("/") > 1 else f"services/{self.service.pk}/{path}"
        uploads = {name: SimpleUploadedFile(NAME, content) for name, content in files.items()}
        response = self.admin.post(
            f"/api/{path}", (data or {}) | uploads, format="multipart" if files else "json"
        )
        assert response.status_code == 202, response.content
        work_off()
        return self.admin.call("get", f"jobs/{response.json()['id']}/")

    def imported(self, options=None, **files):
        preview = self.job(
            "imports/", {"name": "Old", "consent_basis": "consent"} | (options or {}), **files
        )
        assert preview["state"] == "done", preview["failure"]
        done = self.job(f"jobs/{preview['id']}/confirm/")
        assert done["result"] == preview["result"]
        return done["result"]

    def export(self, **options):
        return self.job("exports/", options)


def predicted(clip):
    """What the models last said of it, by the API's keys. `pk` is what an answer says was shown."""
    run = clip.runs.get(is_current=True)
    return SimpleNamespace(pk=run.pk, **by_api_key(run))


def work_off():
    """Do what the workers would, with the same task code. The browser tests use real workers."""
    for model, task in ((Job, run_job), (Run, analyse_clip)):
        while work := model.objects.filter(state="queued").order_by("created_at").first():
            task.run(str(work.pk), work.attempt)
    dispose_of_due()
