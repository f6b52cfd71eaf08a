import re

import numpy as np
import pytest
from django.db import DatabaseError, transaction
from fhir.resources.R4B.bundle import Bundle
from fhirclient.models.bundle import Bundle as R4Bundle
from hypothesis import given
from hypothesis import strategies as st

from inference.media.encode import ClipWriter
from inference.media.readers import Frame, open_clip
from lusweb.clips.models import AnonymisedClip
from lusweb.reports.findings import count_rule
from lusweb.reports.models import Report
from lusweb.reports.pictures import frame_of
from lusweb.reports.printable import printable
from tests.clinic import predicted, work_off
from tests.pdfs import poppler, text_of

pytestmark = pytest.mark.physician


def pdf_of(person, report):
    return person.download(f"reports/{report['id']}/pdf/")


@pytest.fixture
def read(clinic):
    clip = clinic.clip(
        clinic.exam(vitals={"spo2": 94, "weight_kg": 80.5}, not_scanned={"L4": "Dressing"})
    )
    clinic.answer(clip, grade=2, effusion=False, shown=predicted(clip).pk)
    return clip


def test_what_was_not_read_is_never_zero(clinic, read):
    exam = read.exam
    clinic.clip(exam, "R2", b"broken")
    misplaced = clinic.clip(exam, "R3")
    assert "Still to read: R3" in clinic.sign(exam, expect=400)["detail"]
    assert "R1, R3" in clinic.sign(exam, clinic.physician2, expect=400)["detail"]
    clinic.answer(misplaced, grade=3, wrong_zone=True)
    content = clinic.sign(exam)["content"]
    assert content["total"] == "Sum of coverage grades: 2, from 1 of 8 zones."
    assert [zone["grade"] for zone in content["zones"]] == [2, *[None] * 7]
    assert content["zones"][0]["findings"] == ["Grade 2 (Over 30%, up to 50%); effusion absent"]
    assert "L4 Left basal lateral: could not be scanned (Dressing)" in content["limitations"]
    assert predicted(read).b_line_model in content["models"]


@pytest.mark.parametrize(
    ("counts", "outcome"),
    [
        ([3, 3, 0, 0, 5, 3, 0, 0], "positive"),
        ([3, 3, 3, 3, 3, 2, 0, 0], "negative"),
        ([3, 3, 0, 0, 3, None, 0, 0], "undecided"),
    ],
)
def test_the_count_rule(counts, outcome):
    zones = [{"side": "RL"[at // 4], "count": count} for at, count in enumerate(counts)]
    assert f"rule is {outcome}" in count_rule("8-zone", zones)


def test_a_stale_page_cannot_sign_and_loses_no_typing(clinic, read):
    seen = clinic.reading(read.exam)
    clinic.upload(read.exam, "L1")
    clinic.sign(read.exam, expect=409, revision=seen["exam"]["revision"], impression="Much typing.")
    assert clinic.reading(read.exam)["draft"]["impression"] == "Much typing."
    clinic.answer(read, grade=0)  # in another tab
    clinic.sign(read.exam, expect=409, answers=[seen["answers"][0]["id"]])
    assert not Report.objects.exists()


def test_a_signed_report_never_changes(clinic, read):
    report = clinic.sign(read.exam)
    pdf, fhir = (
        pdf_of(clinic.nurse, report),
        clinic.nurse.call("get", f"reports/{report['id']}/fhir/"),
    )
    assert clinic.physician.call("post", "worklist/", {})["exams"] == []
    clinic.answer(read, clinic.physician2, expect=409, grade=0)
    clinic.sign(read.exam, clinic.physician2, expect=409)

    clinic.clip(read.exam, "R1", retake=True)
    clinic.answer(read, expect=409, grade=3)
    clinic.correct(read.exam, zones={str(read.pk): "L2"}, vitals={"spo2": 80})
    clinic.physician.call("post", f"clips/{read.pk}/runs/")
    work_off()
    clinic.nurse.call("patch", f"patients/{read.exam.patient_id}/", {"name": "Renamed"})
    clinic.nurse.call(
        "post", f"exams/{read.exam_id}/move/", {"patient": clinic.patient("Other").pk}, 409
    )
    assert clinic.nurse.call("get", f"reports/{report['id']}/") == report
    assert (
        pdf_of(clinic.nurse, report),
        clinic.nurse.call("get", f"reports/{report['id']}/fhir/"),
    ) == (pdf, fhir)
    assert (
        "A clip arrived after signing"
        in clinic.physician.call("post", "worklist/", {})["exams"][0]["reasons"]
    )
    with pytest.raises(DatabaseError), transaction.atomic():
        Report.objects.update(content={})


def test_corrections_are_addenda_or_entered_in_error(clinic, read):
    report = clinic.sign(read.exam, urgent=True)

    def add(expect=None, **fields):
        fields["revision"] = clinic.reading(read.exam)["exam"]["revision"]
        clinic.physician.call("post", f"reports/{report['id']}/addenda/", fields, expect)
        return clinic.admin.call("get", f"reports/{report['id']}/fhir/")["entry"][0]["resource"][
            "status"
        ]

    assert add(text="Also check the ankles.") == "appended"
    assert "Also check the ankles." in text_of(pdf_of(clinic.admin, report))
    assert (
        add(text="Wrong patient.", entered_in_error=True)
        == add(409, text="More")
        == "entered-in-error"
    )
    assert "ENTERED IN ERROR" in text_of(pdf_of(clinic.admin, report))
    *_, notice = (
        each for each in clinic.nurse.call("get", "visit/")["notices"] if each["kind"] == "urgent"
    )
    assert "withdrawn" in notice["text"]
    clinic.nurse.call(
        "post", f"exams/{read.exam_id}/move/", {"patient": clinic.patient("Right Person").pk}
    )
    assert clinic.sign(read.exam)["content"]["patient"]["name"] == "Right Person"


@pytest.mark.parametrize("name", ["Zoë Müller", "Жукова Варвара", "سلمى", "欧阳慧敏"])
def test_any_script_and_any_markup_is_right_in_the_pdf(clinic, name):
    typed = '<script>alert(1)</script> #import "x.typ": * $a_b$ *bold* // \\'
    exam = clinic.exam(clinic.patient(name), indication=typed)
    text = text_of(pdf_of(clinic.physician, clinic.sign(exam, impression=typed)))
    assert name in text and text.count(typed) == 2 and "[U+" not in text


def test_a_letter_that_no_font_has_is_spelled_out(clinic):
    report = clinic.sign(clinic.exam(), impression="Rare \U0010fffd, bell \x07 and é")
    assert (
        "Rare [U+10FFFD], bell" in (text := text_of(pdf_of(clinic.physician, report)))
        and "é" in text
    )


def test_the_fhir_bundle_is_valid_and_whole(clinic, read):
    bundle = clinic.physician.call("get", f"reports/{clinic.sign(read.exam)['id']}/fhir/")
    R4Bundle(bundle, strict=True)
    report, *others = (entry.resource for entry in Bundle.model_validate(bundle).entry)
    references = [report.subject, *report.result, *report.performer, *report.resultsInterpreter]
    assert {each.reference for each in references} == {f"urn:uuid:{each.id}" for each in others}
    zones = [each for each in others if getattr(each, "bodySite", None)]
    assert (
        sorted((each.valueInteger is None) == bool(each.dataAbsentReason) for each in zones)
        == [True] * 8
    )
    assert [each.valueInteger for each in zones if each.valueInteger is not None] == [2]


def test_no_character_vanishes_or_joins_its_neighbours(clinic):
    plan = "Furosemide\t1\t20 mg\vthen 2\r3\u20284\x1f5\x0c6"
    report = clinic.sign(clinic.exam(), plan=plan)
    assert "Furosemide 1 20 mg then 2 3 4[U+001F]5 6" in text_of(pdf_of(clinic.nurse, report))
    fhir = clinic.nurse.call("get", f"reports/{report['id']}/fhir/")["entry"][0]["resource"]
    assert "Furosemide\t1\t20 mg\nthen 2\n3\n4[U+001F]5\n6" in fhir["conclusion"]


@given(st.text())
def test_printable_text_keeps_every_character_or_a_sign_of_it(text):
    spelled = re.sub(r"\[U\+(00[0-9A-F]{2})]", lambda code: chr(int(code[1], 16)), printable(text))
    assert spelled.split() == text.split()


def word_boxes(pdf):
    found = re.findall(
        r'xMin="([\d.]+)".*?xMax="([\d.]+)".*?>(.*?)</word',
        poppler("pdftotext", "-bbox", "-", "-", pdf=pdf),
    )
    return [(word, float(left), float(right)) for left, right, word in found]


def test_long_words_wrap_and_right_to_left_lines_run_that_way(clinic):
    long = "Q" * 300
    exam = clinic.exam(clinic.patient("Q" * 200), indication=long)
    report = clinic.sign(exam, impression=long, plan="שלום Lasix תודה 40\nPlain line")
    boxes = word_boxes(pdf_of(clinic.nurse, report))
    assert max(right for *_, right in boxes) < 546  # A4, less the margin
    assert sum(word.count("Q") for word, *_ in boxes) >= 800
    left = {word: left for word, left, _ in boxes}
    assert 300 < left["40"] < left["Lasix"] and left["Plain"] < 60


def test_signs_not_assessed_and_retakes_owed_are_limitations(clinic, read):
    exam, other = read.exam, clinic.clip(read.exam, "R2")
    clinic.answer(other, grade=0, consolidation=True)
    clinic.physician.call(
        "post", f"exams/{exam.pk}/notices/", {"kind": "retake", "zone": "R2", "text": "Deeper"}
    )
    reading = clinic.reading(exam)
    assert reading["preview"]["limitations"][-4:] == [
        "Sliding was not assessed in R1, R2",
        "Effusion was not assessed in R2",
        "Consolidation was not assessed in R1",
        "R2: a retake was asked for, and had not arrived",
    ]
    clinic.physician.call(
        "post", f"exams/{exam.pk}/rest-normal/", {"revision": reading["exam"]["revision"]}
    )
    preview, content = clinic.reading(exam)["preview"], clinic.sign(exam)["content"]
    assert preview["unassessed"] == 0 and preview["zones"] == content["zones"]
    assert (
        "sliding present; effusion absent; consolidation present"
        in content["zones"][1]["findings"][0]
    )
    assert not any("not assessed" in line for line in content["limitations"])
    assert predicted(read).b_line_model in content["models"]


def test_a_key_frame_is_the_frame_that_playing_from_the_start_reaches(tmp_path):
    pictures = np.random.default_rng(0).integers(0, 256, (60, 48, 64, 3), np.uint8)
    with ClipWriter(path := tmp_path / "clip.mp4", 64, 48) as writer:
        for at, picture in enumerate(pictures):
            writer.write(Frame(picture, at / 30, 1 / 30))
    with open_clip(path) as source:
        played = [frame.pixels for frame in source.frames()]
    assert np.array_equal([frame_of(path, at) for at in range(60)], played)


def test_a_tab_joins_no_words_in_a_name_either(clinic):
    exam = clinic.exam(clinic.patient("Ada\tAlder", identifier="12\t34"))
    text = text_of(pdf_of(clinic.nurse, clinic.sign(exam)))
    assert "Ada Alder" in text and "12 34" in text


def test_a_healthy_range_is_not_the_key_frame_of_a_diseased_clip(clinic):
    clip = clinic.clip()
    clinic.answer(clip, grade=3), clinic.answer(clip, grade=0, first_frame=0, last_frame=1)
    clinic.sign(clip.exam)
    assert clip.key_frames.get().frame > 1


def test_calling_the_rest_normal_does_not_say_that_a_still_picture_slides(clinic):
    clip = clinic.clip()
    AnonymisedClip.objects.filter(clip=clip).update(facts=clip.anonymised.facts | {"still": True})
    clinic.answer(clip, grade=0)
    clinic.physician.call(
        "post", f"exams/{clip.exam_id}/rest-normal/", clinic.reading(clip.exam)["exam"]
    )
    preview = clinic.reading(clip.exam)["preview"]
    assert (preview["zones"][0]["sliding"], preview["zones"][0]["effusion"]) == (None, False)
    assert "Sliding was not assessed in R1" in preview["limitations"]
    assert preview["unassessed"] == 0


def test_calling_the_rest_normal_keeps_the_time_spent_reading(clinic):
    clip = clinic.clip()
    clinic.answer(clip, grade=0, seconds=12)
    revision = clinic.reading(clip.exam)["exam"]["revision"]
    clinic.physician.call("post", f"exams/{clip.exam_id}/rest-normal/", {"revision": revision})
    assert [each["seconds"] for each in clinic.reading(clip.exam)["answers"]] == [12]
