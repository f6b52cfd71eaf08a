"""What must hold of every patient after every step of their course."""

from django.utils import timezone
from hypothesis.stateful import invariant

from tests.days import day
from tests.machine.course import Course


class CheckedCourse(Course):
    @invariant()
    def the_rules_hold(self):
        homes = [nurse.call("get", "visit/") for nurse in self.nurses[: 1 + self.has_second_nurse]]
        missed = self.physicians[1].call("get", "missed-scans/")
        for patient in self.patients:
            record = self.record(patient, self.physicians[0])
            self.one_plan_is_in_force(patient, record, homes)
            self.no_due_scan_disappears(patient, record, homes, missed)

    def one_plan_is_in_force(self, patient, record, homes):
        standing = [
            plan
            for plan in self.plans
            if plan.visit.patient == patient and plan.report not in self.withdrawn_reports
        ]
        # The latest scan's, of those since the last urgent one.
        since = max((at for at, plan in enumerate(standing) if plan.urgent), default=0)
        by_scan = sorted(standing[since:], key=lambda plan: plan.visit.scanned_at)
        expected = by_scan[-1].text if by_scan else None
        assert (record["plan"] and record["plan"]["text"]) == expected, "one plan in force"
        for home in homes:
            for visit in home["due"]:
                assert visit["order"]["patient"]["id"] != patient or visit["plan"] == record["plan"]
            for notice in home["notices"]:
                if notice["patient"]["id"] == patient and "Plan number" in notice["text"]:
                    is_it = bool(expected) and expected in notice["text"]
                    assert (notice["state"] == "in_force") == is_it, "one plan in force"

    def has_ended(self, order):
        """Only a visit, a physician's later word or a discharge, none of them taken back."""

        def is_met_by(visit):
            in_time = timezone.localdate(visit.scanned_at) >= order.due_on
            is_after = visit.scanned_at > order.made_at and visit.arrived > order.number
            return visit.begun_from == order.note or (in_time and is_after)

        later = (
            each
            for each in self.standing_orders(order.patient)
            if each.number > order.number and each.follows >= order.follows
        )
        return (
            any(map(is_met_by, self.visits_of(order.patient)))
            or any(later)
            or any(who == order.patient and at > order.number for who, at, _ in self.discharges)
        )

    def standing_orders(self, patient):
        theirs = (each for each in self.orders if each.patient == patient)
        return [each for each in theirs if each.report not in self.withdrawn_reports]

    def no_due_scan_disappears(self, patient, record, homes, missed):
        standing = (each for each in self.standing_orders(patient) if each.due_on)
        owed = {each.note: str(each.due_on) for each in standing if not self.has_ended(each)}

        def days_of(orders):
            return {o["note"]: o["due_on"] for o in orders if o["patient"]["id"] == patient}

        assert days_of(record["due"]) == owed, "no due scan disappears"
        assert record["next_scan_due"] == min(owed.values(), default=None)
        assert days_of(missed) == {note: on for note, on in owed.items() if on < day(0)}
        somebodys = [visit["order"] for home in homes for visit in home["due"] if visit["is_mine"]]
        assert days_of(somebodys) == owed, "no due scan disappears"
