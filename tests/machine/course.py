"""Following two patients over weeks: visits, plans, orders and discharges, in any order.

Its exams have no clips, so that it can take many more steps than `exams.py` does.
"""

import uuid
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import initialize, rule

from lusweb.accounts.models import Membership
from tests.days import day
from tests.machine.exams import Exams, chosen, either, pick, twice
from tests.machine.world import World

patients = st.sampled_from([0, 0, 0, 1])
orders = st.sampled_from([2, None, 0, 1, 7])


@dataclass
class Visit:
    id: str
    patient: str
    arrived: int  # Each act has a number, so that the checks know what came first.
    scanned_at: datetime
    begun_from: str | None
    withdrawn: bool = False
    report: str | None = None


@dataclass
class Plan:
    text: str
    visit: Visit
    report: str
    urgent: bool


@dataclass
class Order:
    note: str
    patient: str
    number: int
    made_at: datetime
    due_on: date | None
    visit: Visit | None  # that it was signed with
    report: str | None
    follows: datetime | None  # the latest scan that its author had in mind


class Course(World):
    ask, new_words = Exams.ask, Exams.new_words

    def __init__(self, clinic, calendar):
        super().__init__(clinic)
        self.calendar = calendar
        calendar.go_to(timezone.localtime().replace(hour=12))  # Midnight has a test of its own.
        self.nurses = clinic.nurse, clinic.nurse2
        self.physicians = clinic.physician, clinic.physician2
        self.patients = [str(clinic.patient(name).pk) for name in ("Ada Alder", "Bo Birch")]
        self.visits, self.plans, self.orders, self.discharges = [], [], [], []
        self.withdrawn_reports, self.words, self.has_second_nurse = set(), 0, True

    def number(self):
        self.words += 1
        return self.words

    def record(self, patient, person=None):
        return (person or self.nurses[0]).call("get", f"patients/{patient}/record/")

    @initialize(in_days=st.sampled_from([2, 0, 7]), is_smooth=st.sampled_from([False, False, True]))
    def begin(self, in_days, is_smooth):
        """Most runs start after a late reading and two mistakes, which random steps seldom reach."""
        self.visit(0, 0, 0, False, False)
        self.sign(0, 0, in_days, True, False, False)
        if not is_smooth:
            self.visit_and_sign(3, 1, 7, False)
            self.visit_and_sign(0, 0, 1, False)
            self.withdraw_report(0, 1, False)
            for _ in range(2):
                self.discharge_or_undo(0, False)

    @rule(days=st.integers(1, 3))
    def let_days_pass(self, days):
        self.calendar.wait(days)

    @rule(
        nurse=either,
        patient=patients,
        days_ago=st.sampled_from([0, 0, 3]),
        from_order=st.booleans(),
        twice=twice,
    )
    def visit(self, nurse, patient, days_ago, from_order, twice):
        patient, pk = self.patients[patient], str(uuid.uuid4())
        order = chosen(self.record(patient)["due"], 0) if from_order else None
        body = {"patient": patient, "scanned_at": timezone.now() - timedelta(days=days_ago)}
        body["scan_order"] = order and order["id"]
        sent = self.ask(
            self.nurses[nurse * self.has_second_nurse], "put", f"exams/{pk}/", body, twice
        )
        scanned_at = datetime.fromisoformat(sent["exam"]["scanned_at"])
        self.visits.append(Visit(pk, patient, self.number(), scanned_at, order and order["note"]))

    def latest(self, which, *, signed):
        open_ones = (each for each in reversed(self.visits) if not each.withdrawn)
        return chosen((each for each in open_ones if bool(each.report) == signed), which)

    def signature(self, visit, physician, path, twice, in_days=None, named=False, **text):
        """Returns the report's id."""
        body = text | {
            "revision": self.nurses[0].call("get", f"exams/{visit.id}/")["exam"]["revision"]
        }
        if in_days is not None:
            body |= {"next_scan_in_days": in_days, "next_scan_note": self.new_words("Order")}
            body["next_scan_nurse"] = (
                self.nurses[1].user.pk if named and self.has_second_nurse else None
            )
        signed = self.ask(self.physicians[physician], "post", path, body, twice)
        report = visit.report or signed["id"]
        if text.get("plan"):
            self.plans.append(Plan(text["plan"], visit, report, text["urgent"]))
        if in_days is not None:
            self.note_order(body["next_scan_note"], visit.patient, in_days, visit, report)
        return report

    def note_order(self, note, patient, in_days, visit=None, report=None):
        due_on = None if in_days is None else date.fromisoformat(day(in_days))
        theirs = [each.scanned_at for each in self.visits_of(patient)]
        theirs += [each.follows for each in self.orders if each.patient == patient and each.follows]
        follows = visit.scanned_at if visit else max(theirs, default=None)
        now, number = timezone.now(), self.number()
        self.orders.append(Order(note, patient, number, now, due_on, visit, report, follows))

    def visits_of(self, patient):
        return [each for each in self.visits if each.patient == patient and not each.withdrawn]

    @rule(which=pick, physician=either, in_days=orders, named=twice, urgent=twice, twice=twice)
    def sign(self, which, physician, in_days, named, urgent, twice):
        if visit := self.latest(which, signed=False):
            text = {"impression": "Seen.", "plan": self.new_words("Plan"), "urgent": urgent}
            path = f"exams/{visit.id}/sign/"
            visit.report = self.signature(visit, physician, path, twice, in_days, named, **text)

    @rule(days_ago=st.sampled_from([0, 3]), physician=either, in_days=orders, urgent=twice)
    def visit_and_sign(self, days_ago, physician, in_days, urgent):
        self.visit(0, 0, days_ago, False, False)
        self.sign(0, physician, in_days, False, urgent, False)

    @rule(which=pick, physician=either, in_days=orders, new_plan=twice, urgent=twice, twice=twice)
    def amend(self, which, physician, in_days, new_plan, urgent, twice):
        if visit := self.latest(which, signed=True):
            text = {"text": self.new_words("Addendum"), "urgent": urgent}
            text["plan"] = self.new_words("Plan") if new_plan else ""
            path = f"reports/{visit.report}/addenda/"
            self.signature(visit, physician, path, twice, in_days, **text)

    @rule(which=pick, physician=either, twice=twice)
    def withdraw_report(self, which, physician, twice):
        if visit := self.latest(which, signed=True):
            path, text = f"reports/{visit.report}/addenda/", self.new_words("Mistake")
            self.signature(visit, physician, path, twice, text=text, entered_in_error=True)
            self.withdrawn_reports.add(visit.report)
            visit.report = None

    @rule(which=pick, twice=twice)
    def withdraw_exam(self, which, twice):
        if visit := self.latest(which, signed=False):
            body = {"id": uuid.uuid4(), "reason": "A slip", "withdraw_exam": True}
            assert self.ask(self.nurses[0], "post", f"exams/{visit.id}/corrections/", body, twice)
            visit.withdrawn = True

    @rule(which=pick, twice=twice)
    def move_exam(self, which, twice):
        if visit := self.latest(which, signed=False):
            (visit.patient,) = set(self.patients) - {visit.patient}
            body = {"patient": visit.patient}
            assert self.ask(self.nurses[0], "post", f"exams/{visit.id}/move/", body, twice) == {}

    @rule(patient=patients, physician=either, in_days=orders, twice=twice)
    def reorder_or_cancel(self, patient, physician, in_days, twice):
        patient, note = self.patients[patient], self.new_words("Order")
        if any(each.patient == patient for each in self.orders):
            body = {"due_on": None if in_days is None else day(in_days), "note": note}
            path = f"patients/{patient}/next-scan/"
            assert self.ask(self.physicians[physician], "put", path, body, twice) == {}
            self.note_order(note, patient, in_days)

    @rule(patient=patients, twice=twice)
    def discharge_or_undo(self, patient, twice):
        patient, reason = self.patients[patient], self.new_words("Reason")
        path = f"patients/{patient}/discharge/"
        if ended := self.record(patient)["discharge"]:
            self.ask(self.physicians[0], "delete", path)
            self.discharges = [each for each in self.discharges if each[2] != ended["reason"]]
        else:
            self.ask(self.nurses[0], "put", path, {"reason": reason}, twice)
            self.discharges.append((patient, self.number(), reason))

    @rule()
    def second_nurse_leaves_or_returns(self):
        her = {"user": self.nurses[1].user, "service": self.clinic.service, "role": "nurse"}
        if self.has_second_nurse:
            Membership.objects.filter(**her).delete()
        else:
            Membership.objects.create(**her)
        self.has_second_nurse ^= True
