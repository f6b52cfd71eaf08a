"""Consent, erasure, sprints and exports, among all that the nurses and physicians do.

Research may use only what was consented to, and a label is what somebody finally stood behind.
"""

from collections import Counter
from dataclasses import dataclass, field

from django.apps import apps
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, rule

from lusweb.exams.models import Clip, Patient
from lusweb.reading.models import Answer
from lusweb.research.consent import withdraw_clips
from lusweb.research.exports.pseudonyms import Pseudonyms
from lusweb.research.exports.writing import exportable
from lusweb.research.labels import answers_of
from tests.app.research.test_exports import opened, table
from tests.clinic import work_off
from tests.machine.exams import Exams, chosen, either, files, grades, pick, twice

ADJUDICATOR = 2
keys = st.sampled_from([1, 2, "skip", None])  # None lets her turn pass.
turns = st.tuples(keys, keys, keys)


@dataclass
class BuiltSprint:
    id: str
    is_double: bool
    is_open: bool = True
    given: dict = field(default_factory=dict)  # by clip, then by reader: a grade, or "skip"
    read_at: dict = field(default_factory=dict)  # by clip and reader
    handed: dict = field(default_factory=dict)  # by reader: the clip on her screen
    last: dict = field(default_factory=dict)  # by reader: the clip that she may take back

    def is_disputed(self, clip):
        given = self.given.get(clip, {})
        return ADJUDICATOR not in given and len(set(given.values())) > 1


class Research(Exams):
    # These touch neither consent nor labels.
    tell_the_nurse = acknowledge = correct_vitals = move_clip = call_the_rest_normal = None

    def __init__(self, clinic):
        super().__init__(clinic)
        self.admin, self.service = clinic.admin, f"services/{clinic.service.pk}/"
        self.readers = *self.physicians, clinic.physician3
        self.consenting, self.barred = set(self.patients), set()
        self.sprints, self.exports = [], {}
        self.shown = []  # from `shown_clips`, after each step

    @initialize(file=files, grade=grades, is_double=st.booleans(), blind=st.booleans(), turns=turns)
    def begin(self, file, grade, is_double, blind, turns):
        for exam in (0, 1):
            self.send(exam, exam, 1, False)
            self.add(exam, 0, "R1", "lung", False)
            self.add(exam, 0, "R2", file, True)
            self.sign(exam, exam, grade, False, False)
        self.export()
        self.build_sprint(is_double, blind, 3)
        self.take_turns(0, turns, False)

    def shown_clips(self):
        """Each analysed clip's exam and page, and whether research may use it."""
        for exam in self.exams:
            page = self.reading(exam)
            is_taken_back = any(
                each["awaits_addendum"] and each["changes"][0]["label"] == "Exam"
                for each in page["exam"]["corrections"]
            )
            allows = exam.patient in self.consenting and not (exam.withdrawn or is_taken_back)
            for clip in page["clips"]:
                pk = clip["id"]
                is_out = clip["hold"] or exam.clips[pk].withdrawn or pk in self.barred
                if clip["run"]:
                    yield pk, exam, page, allows and not is_out

    def usable(self):
        return {pk: exam.patient for pk, exam, _, is_usable in self.shown if is_usable}

    def final_grades(self, clip, exam, page):
        """Each as (reader, grade), the oldest first."""
        readers, found = [str(each.user) for each in self.readers], []
        for each in page["signed"]["answers"] if exam.report else []:
            if each["clip"] == clip:
                at = Answer.objects.get(pk=each["id"]).created_at
                found.append((at, readers.index(each["reader"]), exam.signed_grades[clip]))
        for sprint in self.sprints:
            for reader, key in sprint.given.get(clip, {}).items():
                found.append((sprint.read_at[clip, reader], reader, key))
        return [(reader, key) for _, reader, key in sorted(found) if key != "skip"]

    @rule(patient=either, consents=st.booleans())
    def record_consent(self, patient, consents):
        patient = self.patients[patient]
        self.admin.call("patch", f"patients/{patient}/", {"research_consent": consents})
        (self.consenting.add if consents else self.consenting.discard)(patient)

    @rule(exam=pick, clip=pick)
    def bar_from_research(self, exam, clip):
        if clip := chosen(chosen(self.exams, exam).clips, clip):
            withdraw_clips(Clip.objects.filter(pk=clip), by=self.admin.user)
            self.barred.add(clip)

    @rule(patient=either)
    def erase(self, patient):
        pk = self.patients[patient]
        name = Patient.objects.get(pk=pk).name
        self.admin.call("post", f"patients/{pk}/erase/", {"name": name})
        work_off()
        assert not any(name in str(list(model.objects.values())) for model in apps.get_models())

        self.exams = [exam for exam in self.exams if exam.patient != pk]
        self.patients[patient] = str(self.clinic.patient(self.new_words("Newcomer")).pk)
        self.consenting.add(self.patients[patient])
        self.send(0, patient, 0, False)
        self.add(len(self.exams) - 1, 0, "R1", "lung", True)

    @rule(is_double=st.booleans(), blind=st.booleans(), size=st.integers(1, 3))
    def build_sprint(self, is_double, blind, size):
        options = {"name": "S", "pool": "random", "size": size, "blind": blind}
        options |= {"readers": ["physician", "physician2"], "double_read": is_double}
        path, options["adjudicator"] = f"{self.service}sprints/", "physician3"
        if built := self.ask(self.admin, "post", path, options):
            assert built["progress"]["left_out"] == 0
            self.sprints.append(BuiltSprint(built["id"], is_double))

    def note_turn(self, sprint, reader, turn):
        clips = [clip["id"] for clip in turn["clips"]]
        assert set(clips) <= self.usable().keys()
        sprint.handed[reader] = clips[0] if clips else None
        for clip in clips:
            given = sprint.given.get(clip, {})
            if reader == ADJUDICATOR:
                assert sprint.is_disputed(clip)
            else:
                assert sprint.is_open and reader not in given and len(given) <= sprint.is_double
        if clips and not sprint.is_double:
            assert sprint.handed.get(1 - reader) != clips[0]
        return sprint.handed[reader]

    def read(self, sprint, reader, key, twice):
        person, path = self.readers[reader], f"sprints/{sprint.id}/turn/"
        if clip := self.note_turn(sprint, reader, person.call("get", path)):
            given = {"outcome": "skip"} if key == "skip" else {"outcome": "label", "grade": key}
            turn = self.ask(person, "post", path, {"clip": clip, "seconds": 2, **given}, twice)
            sprint.given.setdefault(clip, {})[reader] = key
            sprint.read_at[clip, reader] = timezone.now()
            if reader == ADJUDICATOR:
                sprint.last = {who: last for who, last in sprint.last.items() if last != clip}
            sprint.last[reader] = clip
            self.note_turn(sprint, reader, turn)

    @rule(sprint=pick, turns=turns, twice=twice)
    def take_turns(self, sprint, turns, twice):
        if sprint := chosen(self.sprints, sprint):
            for reader, key in enumerate(turns[: 2 + sprint.is_double]):
                if key:
                    self.read(sprint, reader, key, twice)

    @rule(sprint=pick, reader=st.integers(0, 2), twice=twice)
    def undo(self, sprint, reader, twice):
        if (sprint := chosen(self.sprints, sprint)) and (clip := sprint.last.get(reader)):
            path = f"sprints/{sprint.id}/undo/"
            turn = self.ask(self.readers[reader], "post", path, {"clip": clip}, twice)
            assert bool(turn) == (clip in self.usable())
            if turn:
                del sprint.given[clip][reader], sprint.last[reader]
                assert self.note_turn(sprint, reader, turn) == clip

    @rule(sprint=pick, twice=twice)
    def close_sprint(self, sprint, twice):
        if sprint := chosen(self.sprints, sprint):
            self.ask(self.admin, "post", f"sprints/{sprint.id}/close/", None, twice)
            if sprint.is_open:
                sprint.is_open, sprint.last, sprint.handed = False, {}, {}

    def label(self, clip, exam, page):
        for sprint in self.sprints:
            ruling = sprint.given.get(clip, {}).get(ADJUDICATOR)
            if sprint.is_disputed(clip) or ruling == "skip":
                return "disputed"
            if ruling:
                return str(ruling)
        given = set(dict(self.final_grades(clip, exam, page)).values())  # Each reader's latest.
        return "disputed" if len(given) > 1 else str(*given) or "unreviewed"

    @rule()
    def export(self):
        work_off()
        self.shown = list(self.shown_clips())
        job, usable = self.clinic.export(), self.usable()
        assert bool(job["snapshot"]) == bool(usable)
        if not usable:
            return
        self.exports[job["id"]] = usable
        archive, names = opened(self.clinic, job), Pseudonyms(self.clinic.service)
        rows = {row["clip"]: row for row in table(archive, "clips.csv")}
        assert rows.keys() == {names.name("clip", pk) for pk in usable}
        current = [row for row in table(archive, "answers.csv") if row["is_current"] == "True"]
        for pk, exam, page, _ in self.shown:
            if row := rows.get(names.name("clip", pk)):
                assert (row["label_grade"] or row["label_source"]) == self.label(pk, exam, page)
                exported = [int(each["grade"]) for each in current if each["clip"] == row["clip"]]
                assert sorted(exported) == sorted(g for _, g in self.final_grades(pk, exam, page))

    @invariant()
    def the_rules_hold(self):
        self.shown = list(self.shown_clips())
        self.an_export_now_would_be_right()
        self.no_export_outlives_a_consent()
        self.the_dashboard_counts_final_answers_whatever_the_consent()

    def an_export_now_would_be_right(self):
        clips = [run.clip_id for run in exportable(self.clinic.service, {})]
        labels = {str(pk): each.consensus for pk, each in answers_of(clips).items()}
        assert {
            pk: str(each.label.grade) if each.label else each.source for pk, each in labels.items()
        } == {
            pk: self.label(pk, exam, page) for pk, exam, page, is_usable in self.shown if is_usable
        }

    def no_export_outlives_a_consent(self):
        usable = self.usable()
        for job in self.admin.call("get", f"{self.service}jobs/?kind=export"):
            if job["snapshot"] and not self.exports[job["id"]].items() <= usable.items():
                assert job["snapshot"]["blocked"]

    def the_dashboard_counts_final_answers_whatever_the_consent(self):
        final = Counter(
            grade
            for pk, exam, page, _ in self.shown
            if not (exam.withdrawn or exam.clips[pk].withdrawn)
            for _, grade in self.final_grades(pk, exam, page)
        )
        found = self.admin.call("get", "dashboard/")["agreement"]
        blind, seeing = (
            Counter(dict(enumerate(map(sum, found[name]["counts"], found[name]["unsure"]))))
            for name in ("blind", "unblind")
        )
        assert seeing <= final <= blind + seeing
        # A blind clinical answer also counts if she went on to sign another.
        if not Answer.objects.filter(source="clinical", blind=True).exists():
            assert blind + seeing == final
