"""What happens after signing, and when two physicians or two pages meet."""

from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from lusweb.signing.reports import sign_report
from lusweb.web.errors import Conflict
from tests.clinic import work_off
from tests.pdfs import pictures_in, text_of

pytestmark = pytest.mark.physician


@pytest.fixture
def signed(clinic):
    clip = clinic.clip(clinic.exam(vitals={"spo2": 97}))
    clinic.answer(clip, grade=3)
    clinic.sign(clip.exam, plan="Furosemide 40 mg.")
    return clip


def worklist(person):
    return person.call("post", "worklist/", {})


def outputs(clinic, exam):
    path = f"reports/{exam.reports.get().pk}"
    bundle = clinic.nurse.call("get", f"{path}/fhir/")
    return clinic.nurse.download(f"{path}/pdf/"), [entry["resource"] for entry in bundle["entry"]]


def test_an_addendum_carries_late_clips_and_the_exam_stays_until_all_are_read(clinic, signed):
    exam = signed.exam
    second, third = clinic.clip(exam, "L2"), clinic.clip(exam, "L3")
    assert [clip["is_late"] for clip in clinic.reading(exam)["clips"]] == [False, True, True]
    clinic.answer(second, grade=3)
    clinic.amend(exam, text="L2 is white.", urgent=True)

    assert worklist(clinic.physician)["exams"][0]["reasons"][-1] == "A clip arrived after signing"
    pdf, resources = outputs(clinic, exam)
    text = text_of(pdf)
    assert "Urgent addendum" in text and "Sum of coverage grades: 6, from 2 of 8" in text
    assert "L2 Left lower anterior: no clip" not in text and pictures_in(pdf) == 2
    assert "L3 Left upper lateral: its clip has not been read yet" in text
    (observed,) = (each for each in resources if "L2" in each.get("bodySite", {}).get("text", ""))
    assert (observed["valueInteger"], observed["status"]) == (3, "amended")
    assert resources[0]["conclusion"].startswith("Urgent finding.")
    assert "6, from 2 of 8" in clinic.reading(exam)["trend"][0]["total"]
    assert clinic.nurse.call("get", "visit/")["notices"][0]["kind"] == "urgent"

    clinic.answer(third, grade=0)
    assert worklist(clinic.physician)["exams"]
    clinic.amend(exam)
    assert worklist(clinic.physician)["exams"] == []


def test_a_clip_in_the_pipeline_at_signing_keeps_its_exam_listed(clinic):
    exam = clinic.upload(clinic.exam()).exam
    assert "Clips that had not been read yet: R1" in clinic.sign(exam)["content"]["limitations"]
    assert len(worklist(clinic.physician)["exams"]) == 1


def test_signed_answers_are_seen_by_all_and_change_only_by_addendum(clinic, signed):
    exam = signed.exam

    def seen_by_colleague():
        return [
            (each["grade"], each["reader"])
            for each in clinic.reading(exam, clinic.physician2)["signed"]["answers"]
        ]

    assert seen_by_colleague() == [(3, "Physician")]
    clinic.answer(signed, expect=409, grade=0)
    (own,) = clinic.reading(exam)["answers"]
    clinic.physician.call("delete", f"answers/{own['id']}/", expect=409)

    clinic.begin_addendum(exam), clinic.answer(signed, grade=0)
    assert seen_by_colleague() == [(3, "Physician")]
    clinic.physician.call("delete", f"exams/{exam.pk}/draft/")
    assert clinic.reading(exam)["answers"] == [own]

    clinic.begin_addendum(exam, clinic.physician2)
    clinic.answer(signed, clinic.physician2, comment="No grade")
    assert "needs a grade" in clinic.amend(exam, clinic.physician2, expect=400)["detail"]
    clinic.answer(signed, clinic.physician2, grade=1)
    clinic.amend(exam, clinic.physician2)
    # The first signer's next addendum does not bring her old grade back.
    clinic.begin_addendum(exam), clinic.amend(exam, text="Noted.")
    assert seen_by_colleague() == [(1, "Physician2")]
    assert "Grade 3" in text_of(
        outputs(clinic, exam)[0]
    )  # What was first signed can still be read.


def test_an_old_page_does_not_overwrite_a_newer_draft(clinic):
    exam = clinic.exam()

    def save(expect=None, **fields):
        return clinic.physician.call("put", f"exams/{exam.pk}/draft/", fields, expect)

    first = save(plan="From the laptop", version=0)
    newer = save(plan="From the phone", version=first["version"])
    assert save(409, plan="From the laptop.", version=first["version"])["draft"] == newer
    assert save(plan="From the phone", version=first["version"]) == newer  # Its answer was lost.
    assert clinic.sign(exam, expect=409, version=first["version"])["draft"] == newer
    clinic.sign(exam, version=newer["version"])
    assert save(409, plan="Late", version=newer["version"])["draft"] is None


def test_a_refused_addendum_keeps_its_text_and_its_tick(clinic, signed):
    clinic.amend(signed.exam, expect=409, text="Wrong patient.", entered_in_error=True, revision=0)
    draft = clinic.reading(signed.exam)["draft"]
    assert (draft["impression"], draft["entered_in_error"]) == ("Wrong patient.", True)


def test_the_second_of_two_signers_loses_nothing_and_the_first_is_told(clinic):
    clip = clinic.clip()
    exam, second = clip.exam, clinic.physician2
    clinic.answer(clip, grade=0), clinic.answer(clip, second, grade=3)
    assert clinic.reading(exam)["also_reading"] == ["Physician2"]
    clinic.sign(exam)
    clinic.sign(
        exam, second, 409, impression="Oedema.", plan="Admit now.", comparison="Worse.", urgent=True
    )
    draft = clinic.reading(exam, second)["draft"]
    added = clinic.amend(exam, second, text=draft["impression"])

    content = clinic.reading(exam)["signed"]["content"]
    assert [content[key] for key in ("plan", "comparison", "urgent")] == [
        "Admit now.",
        "Worse.",
        True,
    ]
    assert content["zones"][0]["grade"] == 3
    urgent, earlier = clinic.nurse.call("get", "visit/")["notices"]
    assert (urgent["kind"], earlier["state"]) == (
        "urgent",
        "superseded",
    ) and "Admit now." in urgent["text"]
    assert [each["id"] for each in worklist(clinic.physician)["addenda"]] == [added["id"]]
    assert worklist(second)["addenda"] == []
    clinic.physician.call("post", f"addenda/{added['id']}/seen/")
    assert worklist(clinic.physician)["addenda"] == []


def test_a_double_click_signs_once_and_leaves_no_draft(clinic):
    exam = clinic.exam()
    clinic.sign(exam), clinic.sign(exam, expect=409, revision=1)
    revision = clinic.reading(exam)["exam"]["revision"]
    clinic.amend(exam), clinic.amend(exam, expect=409, revision=revision)
    reading = clinic.reading(exam)
    assert reading["draft"] is None and len(reading["notices"]) == 2


@pytest.mark.parametrize("more", [{"plan": "Admit."}, {"urgent": True}, {"entered_in_error": True}])
def test_an_addendum_is_called_signed_already_only_if_all_of_it_is(clinic, signed, more):
    revision = clinic.reading(signed.exam)["exam"]["revision"]
    clinic.amend(signed.exam)
    refusal = clinic.amend(signed.exam, expect=409, revision=revision, **more)
    assert "Your text is kept" in refusal["detail"]
    assert more.items() <= clinic.reading(signed.exam)["draft"].items()


def test_a_colleagues_signature_a_moment_earlier_still_makes_her_text_an_addendum(clinic):
    as_her_request_found_it = clinic.exam()
    clinic.sign(as_her_request_found_it)
    with pytest.raises(Conflict):
        sign_report(
            exam=as_her_request_found_it,
            physician=clinic.physician2.user,
            revision=1,
            plan="Admit.",
        )
    draft = clinic.reading(as_her_request_found_it, clinic.physician2)["draft"]
    assert (draft["plan"], draft["is_addendum"]) == ("Admit.", True)


def test_a_clip_that_fails_under_the_sign_dialog_must_be_seen_first(clinic):
    exam = clinic.upload(clinic.exam(), content=b"%PDF").exam
    revision = clinic.reading(exam)["exam"]["revision"]
    work_off()
    clinic.sign(exam, expect=409, revision=revision)


def test_fhir_dates_an_amended_report_by_its_last_addendum(clinic, signed):
    later = timezone.now().replace(microsecond=0) + timedelta(hours=1)
    report = signed.exam.reports.get()
    report.addenda.create(author=report.signer, text="Noted.", created_at=later)
    bundle = clinic.nurse.call("get", f"reports/{report.pk}/fhir/")
    assert datetime.fromisoformat(bundle["entry"][0]["resource"]["issued"]) == later
