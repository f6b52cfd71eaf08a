"""Two nurses and two physicians, acting through the API in any order, and twice over.

What each of them did is noted here, apart from the product, for the checks to compare with.
"""

import uuid
from dataclasses import dataclass, field
from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import initialize, rule

from tests.clinic import work_off
from tests.machine.world import World
from tests.media import clip_bytes

ZONES = ["R1", "R2", "R4"]
FILES = {
    "lung": clip_bytes,
    "base": lambda: clip_bytes(kind="pleural"),
    "paper": lambda: b"%PDF-1.4 a shopping list",
}
zones, files = st.sampled_from(ZONES), st.sampled_from(["lung", "lung", "base", "paper"])
either, grades, twice = st.integers(0, 1), st.integers(0, 3), st.booleans()
pick = st.integers(0, 5)
repair_steps = st.sampled_from(["repair", "confirm", "report-identifier", "runs"])


@dataclass
class SentClip:
    zone: str
    file: str
    replaces: str | None
    withdrawn: bool = False


@dataclass
class SentExam:
    id: str
    nurse: object
    patient: str
    clips: dict = field(default_factory=dict)
    withdrawn: bool = False
    report: dict | None = None  # as it was first signed, until it is withdrawn
    signed: dict | None = None  # what the last signer's dialog showed, and her plan
    signed_grades: dict = field(default_factory=dict)  # by clip
    corrected: bool = False  # since the last signature
    notices: dict = field(default_factory=dict)  # every one that there has been, by id
    seen: set = field(default_factory=set)  # those that its nurse has acknowledged


def chosen(items, number):
    items = list(items)
    return items[number % len(items)] if items else None


class Exams(World):
    def __init__(self, clinic):
        super().__init__(clinic)
        self.nurses = clinic.nurse, clinic.nurse2
        self.physicians = clinic.physician, clinic.physician2
        self.patients = [str(clinic.patient(name).pk) for name in ("Ada Alder", "Bo Birch")]
        self.exams, self.words = [], 0

    def ask(self, person, method, path, body=None, twice=False):
        """The answer, or None if it was refused. A refusal must say why."""
        first, *_ = responses = [
            getattr(person, method)(f"/api/{path}", body) for _ in range(1 + twice)
        ]
        for response in responses:
            assert response.status_code < 300 or response.status_code in (400, 409), (
                response.content
            )
            assert response.status_code < 300 or response.json()["detail"]
        if first.status_code >= 300:
            return None
        return first.json() if first.content else {}

    def reading(self, exam, physician=0):
        return self.physicians[physician].call("get", f"exams/{exam.id}/reading/")

    def new_words(self, what):
        self.words += 1
        return f"{what} number {self.words}."

    @initialize(file=files, unsigned=st.sampled_from([False, False, True]))
    def begin(self, file, unsigned):
        """Most runs start from a signed exam with a retake owed, which random steps seldom reach."""
        self.send(0, 0, 1, False)
        self.add(0, 0, "R1", "lung", False)
        self.add(0, 0, "R2", file, True)
        if not unsigned:
            self.sign(0, 0, 1, False, False)
        self.tell_the_nurse(0, 0, "R4", 0)

    @rule(nurse=either, patient=either, days_ago=st.integers(0, 2), twice=twice)
    def send(self, nurse, patient, days_ago, twice):
        if len(self.exams) < 2:
            exam = SentExam(str(uuid.uuid4()), self.nurses[nurse], self.patients[patient])
            body = {
                "patient": exam.patient,
                "scanned_at": timezone.now() - timedelta(days=days_ago),
            }
            assert self.ask(exam.nurse, "put", f"exams/{exam.id}/", body, twice)
            self.exams.append(exam)

    @rule(exam=pick, nurse=either, zone=zones, file=files, analysed=st.booleans())
    def add(self, exam, nurse, zone, file, analysed, replaces=None):
        exam = chosen(self.exams, exam)
        body = {"file": SimpleUploadedFile("a", FILES[file]()), "zone": zone}
        body |= {"replaces": replaces} if replaces else {}
        response = self.nurses[nurse].post(f"/api/exams/{exam.id}/clips/", body, format="multipart")
        assert response.status_code == (409 if exam.withdrawn else 201), response.content
        if not exam.withdrawn:
            exam.clips[response.json()["clips"][-1]["id"]] = SentClip(zone, file, replaces)
        if analysed:
            work_off()

    @rule(exam=pick, nurse=either, clip=pick, file=files, analysed=st.booleans())
    def retake(self, exam, nurse, clip, file, analysed):
        clips = chosen(self.exams, exam).clips
        if clip := chosen(clips, clip):
            self.add(exam, nurse, clips[clip].zone, file, analysed, replaces=clip)

    @rule()
    def analyse(self):
        work_off()

    def correct(self, exam, nurse, twice, **changes):
        before = len(self.reading(exam)["exam"]["corrections"])
        body = {"id": uuid.uuid4(), "reason": "A slip", **changes}
        done = self.ask(self.nurses[nurse], "post", f"exams/{exam.id}/corrections/", body, twice)
        assert bool(done) != exam.withdrawn
        added = len(self.reading(exam)["exam"]["corrections"]) - before
        assert added <= 1
        exam.corrected |= bool(added)
        return done

    @rule(exam=pick, nurse=either, spo2=st.sampled_from([79, 97]), twice=twice)
    def correct_vitals(self, exam, nurse, spo2, twice):
        if self.correct(exam := chosen(self.exams, exam), nurse, twice, vitals={"spo2": spo2}):
            assert (self.reading(exam)["priority"] >= 2) == (spo2 == 79)

    @rule(exam=pick, nurse=either, clip=pick, zone=zones, twice=twice)
    def move_clip(self, exam, nurse, clip, zone, twice):
        exam = chosen(self.exams, exam)
        if (clip := chosen(exam.clips, clip)) and self.correct(
            exam, nurse, twice, zones={clip: zone}
        ):
            exam.clips[clip].zone = zone

    @rule(exam=pick, nurse=either, clip=pick, twice=twice)
    def withdraw_clip(self, exam, nurse, clip, twice):
        exam = chosen(self.exams, exam)
        if (clip := chosen(exam.clips, clip)) and self.correct(
            exam, nurse, twice, withdraw_clips=[clip]
        ):
            exam.clips[clip].withdrawn = True

    @rule(nurse=either, twice=twice)
    def withdraw_second_exam(self, nurse, twice):
        for exam in self.exams[1:]:
            if self.correct(exam, nurse, twice, withdraw_exam=True) and not exam.report:
                exam.withdrawn = True

    @rule(exam=pick, nurse=either, patient=either, twice=twice)
    def move_exam(self, exam, nurse, patient, twice):
        exam, body = chosen(self.exams, exam), {"patient": self.patients[patient]}
        moved = self.ask(self.nurses[nurse], "post", f"exams/{exam.id}/move/", body, twice)
        assert (moved is None) == bool(exam.report)
        if moved is not None:
            exam.patient = body["patient"]

    @rule(exam=pick, physician=either, clip=pick, grade=grades, twice=twice)
    def answer(self, exam, physician, clip, grade, twice):
        if clip := chosen(chosen(self.exams, exam).clips, clip):
            self.ask(
                self.physicians[physician],
                "post",
                f"clips/{clip}/answers/",
                {"grade": grade},
                twice,
            )

    @rule(exam=pick, physician=either, answer=pick, twice=twice)
    def take_answer_back(self, exam, physician, answer, twice):
        if answer := chosen(self.reading(chosen(self.exams, exam), physician)["answers"], answer):
            self.ask(self.physicians[physician], "delete", f"answers/{answer['id']}/", None, twice)

    @rule(exam=pick, physician=either, twice=twice)
    def call_the_rest_normal(self, exam, physician, twice):
        exam = chosen(self.exams, exam)
        body = {"revision": self.reading(exam)["exam"]["revision"]}
        self.ask(self.physicians[physician], "post", f"exams/{exam.id}/rest-normal/", body, twice)

    @rule(exam=pick, physician=either, begin=st.booleans())
    def begin_or_abandon_addendum(self, exam, physician, begin):
        path = f"exams/{chosen(self.exams, exam).id}/draft/"
        self.ask(
            self.physicians[physician], "put" if begin else "delete", path, {"is_addendum": True}
        )

    def answer_the_rest(self, exam, physician, grade):
        reading = self.reading(exam, physician)
        answered = {each["clip"] for each in reading["answers"]}
        for clip in reading["clips"]:
            if clip["to_read"] and clip["id"] not in answered:
                self.ask(
                    self.physicians[physician],
                    "post",
                    f"clips/{clip['id']}/answers/",
                    {"grade": grade},
                )

    def signature(self, exam, physician, path, twice, **text):
        """Sign what her page shows, and note that."""
        page = self.reading(exam, physician)
        clips = {clip["id"]: clip for clip in page["clips"]}
        own = [each for each in page["answers"] if clips[each["clip"]]["to_read"]]
        body = text | {
            "revision": page["exam"]["revision"],
            "answers": [each["id"] for each in own],
        }
        done = self.ask(self.physicians[physician], "post", path, body, twice)
        if done and not text.get("entered_in_error"):
            may_change = not exam.report or (page["draft"] or {}).get("is_addendum")
            hers = [each for each in own if may_change or clips[each["clip"]]["is_late"]]
            exam.signed_grades |= {each["clip"]: each["grade"] for each in hers}
            exam.signed = page["preview"] | {"plan": text["plan"] or exam.signed["plan"]}
            exam.corrected = False
        return done

    @rule(
        exam=pick,
        physician=either,
        grade=st.sampled_from([2, 0, 3, None]),
        urgent=st.booleans(),
        twice=twice,
    )
    def sign(self, exam, physician, grade, urgent, twice):
        exam = chosen(self.exams, exam)
        if grade is not None:
            self.answer_the_rest(exam, physician, grade)
        text = {"impression": "Seen.", "plan": self.new_words("Plan"), "urgent": urgent}
        if report := self.signature(exam, physician, f"exams/{exam.id}/sign/", twice, **text):
            assert not exam.report and not exam.withdrawn
            exam.report = report

    @rule(
        exam=pick,
        physician=either,
        grade=st.sampled_from([2, 0, 3, None]),
        new_plan=st.booleans(),
        urgent=st.booleans(),
        twice=twice,
    )
    def amend(self, exam, physician, grade, new_plan, urgent, twice):
        if (exam := chosen(self.exams, exam)).report:
            if grade is not None:
                self.answer_the_rest(exam, physician, grade)
            before = len(self.reading(exam)["reports"][-1]["addenda"])
            text = {"text": self.new_words("Addendum"), "urgent": urgent}
            text["plan"] = self.new_words("Plan") if new_plan else ""
            assert self.signature(
                exam, physician, f"reports/{exam.report['id']}/addenda/", twice, **text
            )
            assert len(self.reading(exam)["reports"][-1]["addenda"]) == before + 1

    @rule(exam=pick, physician=either, clip=pick, grade=grades, twice=twice)
    def change_a_signed_answer(self, exam, physician, clip, grade, twice):
        self.begin_or_abandon_addendum(exam, physician, True)
        self.answer(exam, physician, clip, grade, twice)
        self.amend(exam, physician, None, False, False, twice)

    @rule(
        exam=pick, physician=either, clip=pick, file=files, grade=st.sampled_from([2, 0, 3, None])
    )
    def amend_after_a_retake(self, exam, physician, clip, file, grade):
        self.retake(exam, 0, clip, file, True)
        self.amend(exam, physician, grade, False, False, False)

    @rule(exam=pick, physician=either, twice=twice)
    def withdraw_report(self, exam, physician, twice):
        if (exam := chosen(self.exams, exam)).report:
            path, text = f"reports/{exam.report['id']}/addenda/", self.new_words("Mistake")
            assert self.signature(exam, physician, path, twice, text=text, entered_in_error=True)
            exam.report, exam.signed, exam.signed_grades = None, None, {}
            exam.withdrawn = bool(self.reading(exam)["exam"]["withdrawn_at"])

    @rule(exam=pick, physician=either, zone=zones | st.none(), acknowledged_by=either | st.none())
    def tell_the_nurse(self, exam, physician, zone, acknowledged_by):
        body = {
            "kind": "retake" if zone else "urgent",
            "zone": zone or "",
            "text": self.new_words("Notice"),
        }
        exam = chosen(self.exams, exam)
        notice = self.ask(self.physicians[physician], "post", f"exams/{exam.id}/notices/", body)
        assert notice
        if acknowledged_by is not None:
            self.acknowledge_notice(exam, acknowledged_by, notice["id"], False)

    @rule(exam=pick, nurse=either, notice=pick, twice=twice)
    def acknowledge(self, exam, nurse, notice, twice):
        exam = chosen(self.exams, exam)
        if notice := chosen(exam.notices, notice):
            self.acknowledge_notice(exam, nurse, notice, twice)

    def acknowledge_notice(self, exam, nurse, notice, twice):
        self.ask(self.nurses[nurse], "post", f"notices/{notice}/acknowledge/", None, twice)
        if self.nurses[nurse] is exam.nurse:
            exam.seen.add(notice)

    @rule(exam=pick, physician=either, clip=pick, step=repair_steps, twice=twice)
    def repair(self, exam, physician, clip, step, twice):
        if clip := chosen(self.reading(chosen(self.exams, exam))["clips"], clip):
            bodies = {"repair": {"boxes": [[280, 200, 300, 210]]}, "confirm": {"run": clip["run"]}}
            method, body = "put" if step == "repair" else "post", bodies.get(step)
            self.ask(self.physicians[physician], method, f"clips/{clip['id']}/{step}/", body, twice)
