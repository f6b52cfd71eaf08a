"""What must hold after every step that the nurses and physicians take."""

from hypothesis.stateful import invariant

from tests.machine.exams import Exams
from tests.pdfs import pictures_in, text_of


def grades_of(zones):
    return {zone["code"]: zone["grade"] for zone in zones}


def is_unexpected(clip):
    return clip.file != "paper" and (clip.file == "base") != (clip.zone == "R4")


class CheckedExams(Exams):
    def __init__(self, clinic):
        super().__init__(clinic)
        self._printed = {}

    @invariant()
    def the_rules_hold(self):
        worklist = self.physicians[0].call("post", "worklist/", {})
        homes = {nurse: nurse.call("get", "visit/") for nurse in self.nurses}
        rows, plans = {row["id"]: row for row in worklist["exams"]}, []
        for exam in self.exams:
            page = self.reading(exam)
            self.no_clip_is_hidden(exam, page)
            self.no_clip_is_left_unread(exam, page, rows.get(exam.id))
            self.all_say_what_was_signed(exam, page)
            self.no_instruction_is_lost(exam, page, homes[exam.nurse])
            plans += [
                (exam.patient, notice["text"])
                for notice in page["notices"]
                if "Plan number" in notice["text"] and notice["state"] == "in_force"
            ]
        with_a_report = {exam.patient for exam in self.exams if exam.report}
        assert sorted(patient for patient, _ in plans) == sorted(with_a_report)
        signed = [exam.signed["plan"] for exam in self.exams if exam.report]
        assert all(any(plan in text for plan in signed) for _, text in plans)

    def no_clip_is_hidden(self, exam, page):
        shown = {clip["id"]: clip for clip in page["clips"]}
        assert shown.keys() == exam.clips.keys()
        for pk, clip in exam.clips.items():
            assert (shown[pk]["zone"], shown[pk]["withdrawn"]) == (clip.zone, clip.withdrawn)
            if not shown[pk]["to_read"] and not clip.withdrawn:
                retake = exam.clips[successor := shown[pk]["superseded_by"]]
                assert (retake.replaces, retake.zone) == (pk, clip.zone)
                assert shown[successor]["run"] and not retake.withdrawn
                assert not (shown[pk]["run"] and is_unexpected(clip))

    def no_clip_is_left_unread(self, exam, page, row):
        to_read = [clip for clip in page["clips"] if clip["to_read"]]
        answered = {each["clip"] for each in (page["signed"] or {}).get("answers", ())}
        unread = [clip for clip in to_read if clip["run"] and clip["id"] not in answered]
        if exam.withdrawn:
            assert row is None
        elif not exam.report or unread or exam.corrected:
            assert row is not None
            assert row["clips_expected"] == len(to_read)
            assert row["clips_ready"] == sum(bool(clip["run"]) for clip in to_read)
            assert not exam.report or all(clip["is_late"] for clip in unread)
        elif all(clip["run"] for clip in to_read):
            assert row is None

    def all_say_what_was_signed(self, exam, page):
        assert bool(page["signed"]) == bool(exam.report)
        if not exam.report:
            return
        assert self.reading(exam, 1)["signed"] == page["signed"]
        answers = {each["clip"]: each["grade"] for each in page["signed"]["answers"]}
        assert answers.items() <= exam.signed_grades.items()
        for clip in page["clips"]:
            if clip["to_read"] and clip["run"] and not clip["is_late"]:
                assert answers[clip["id"]] == exam.signed_grades[clip["id"]]

        report = exam.nurse.call("get", f"reports/{exam.report['id']}/")
        assert report["content"] == exam.report["content"]
        content, grades = page["signed"]["content"], grades_of(exam.signed["zones"])
        assert report["amended"] == content and grades_of(content["zones"]) == grades
        assert all(content[key] == exam.signed[key] for key in ("plan", "limitations", "total"))
        if not exam.corrected:
            for zone, grade in grades.items():
                own = (answers[pk] for pk in answers if exam.clips[pk].zone == zone)
                assert grade == max(own, default=None)
        (point,) = (each for each in page["trend"] if each["exam"] == exam.id)
        assert point["total"] == exam.signed["total"]

        bundle = exam.nurse.call("get", f"reports/{exam.report['id']}/fhir/")
        diagnostic, *others = (entry["resource"] for entry in bundle["entry"])
        observed = {
            each["bodySite"]["text"][:2]: each.get("valueInteger")
            for each in others
            if "bodySite" in each
        }
        assert observed == grades and f"Plan: {content['plan']}" in diagnostic["conclusion"]
        self.the_pdf_says_it_too(exam, page, answers)

    def the_pdf_says_it_too(self, exam, page, answers):
        clips = {clip["id"]: clip for clip in page["clips"]}
        pictures = sum(not clips[pk]["hold"] for pk in answers)
        if self._printed.get(exam.id) != (now := (exam.signed, pictures)):
            self._printed[exam.id] = now
            pdf = exam.nurse.download(f"reports/{exam.report['id']}/pdf/")
            text = text_of(pdf)
            assert f"Plan {exam.signed['plan']}" in text and exam.signed["total"] in text
            assert all(line in text for line in exam.signed["limitations"])
            assert pictures_in(pdf) == pictures

    def no_instruction_is_lost(self, exam, page, home):
        now = {notice["id"]: notice for notice in page["notices"]}
        assert {pk: now[pk]["text"] for pk in exam.notices} == exam.notices
        exam.notices = {pk: notice["text"] for pk, notice in now.items()}
        on_home = {notice["id"]: notice for notice in home["notices"]}
        for pk, notice in now.items():
            is_due = pk not in exam.seen and notice["state"] != "sent"
            assert (pk in on_home) == (is_due or notice["state"] == "owed")
            assert on_home.get(pk, notice) == notice
            if notice["text"].startswith("Notice") and notice["kind"] == "urgent":
                assert notice["state"] == "in_force"
            if "Plan number" in notice["text"] and not exam.report:
                assert notice["state"] == "withdrawn"
            if notice["state"] == "sent":
                sent = (clip for clip in exam.clips.values() if clip.zone == notice["zone"])
                assert any(not clip.withdrawn for clip in sent)
