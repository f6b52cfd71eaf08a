import io
import json
import uuid

import numpy as np
import pytest
from PIL import Image

from lusweb.accounts.models import User
from lusweb.audit.models import Event
from lusweb.care.conversation.models import Message
from lusweb.exams.models import Exam
from tests.media import NAME
from tests.pdfs import text_of

pytestmark = [pytest.mark.nurse, pytest.mark.physician]
ARROW = {"kind": "arrow", "frame": 2, "start": [120, 90], "end": [160, 130]}


def say(person, exam, expect=None, **content):
    return person.call("post", f"exams/{exam.pk}/conversation/", content, expect)


def talk(person, exam):
    return person.call("get", f"exams/{exam.pk}/conversation/")


def read(person, exam, *messages):
    ids = [message["id"] for message in messages]
    person.call("post", f"exams/{exam.pk}/conversation/read/", {"messages": ids})


def test_each_side_is_shown_what_it_has_not_read_and_the_others_number(clinic):
    User.objects.filter(username="nurse").update(phone="555 0101")
    User.objects.filter(username="physician").update(phone="555 0102")
    exam = clinic.exam()
    clinic.sign(exam)
    revision = Exam.objects.get().revision
    asked = say(clinic.physician, exam, text="<b>Ankles?</b>")
    assert [each["text"] for each in clinic.nurse.call("get", "visit/")["messages"]] == [
        "<b>Ankles?</b>"
    ]
    assert [each["phone"] for each in talk(clinic.nurse, exam)["physicians"]] == ["555 0102"]
    assert [each["phone"] for each in talk(clinic.physician, exam)["nurses"]] == ["555 0101"]
    read(clinic.nurse2, exam, asked), read(clinic.physician2, exam, asked)
    later = say(clinic.physician, exam, text="And weight?")
    assert talk(clinic.nurse, exam)["unread"] == [asked["id"], later["id"]]
    read(clinic.nurse, exam, asked)
    assert talk(clinic.nurse, exam)["unread"] == [later["id"]]

    reply = say(clinic.nurse2, exam, id=uuid.uuid4(), text="Less swollen")
    assert say(clinic.nurse2, exam, id=reply["id"], text="Less swollen") == reply
    say(clinic.nurse, exam, 409, id=reply["id"], text="Mine")
    assert [each["id"] for each in clinic.physician3.call("get", "replies/")] == [reply["id"]]
    read(clinic.physician3, exam, reply)
    assert clinic.physician.call("get", "replies/") == []
    assert say(clinic.physician, exam, text="Thanks")["to"] == "Nurse2"
    assert Exam.objects.get().revision == revision  # Talk never stops a signature.
    assert Event.objects.filter(action="message.sent", subject_id=str(exam.pk)).count() == 4


def test_advice_goes_to_her_log_and_never_into_the_report(clinic):
    clip = clinic.clip()
    exam = clip.exam
    clinic.answer(clip, grade=0)
    say(clinic.physician, exam, text="Gain too high", clip=clip.pk, is_advice=True)
    say(clinic.physician, exam, score=2), say(clinic.physician, exam, score=3)
    say(clinic.physician, clinic.exam(), score=4)
    clinic.exam()
    report = clinic.sign(exam)
    path = f"reports/{report['id']}/"
    printed = text_of(clinic.nurse.download(f"{path}pdf/"))
    printed += json.dumps([report, clinic.nurse.call("get", f"{path}fhir/")])
    assert "Dry lungs" in printed and "Gain" not in printed
    assert len(talk(clinic.nurse, exam)["messages"]) == 3
    assert talk(clinic.nurse2, exam)["messages"] == []
    log = clinic.nurse.call("get", "visit/log/")
    assert (log["count"], log["scored"], log["mean_score"]) == (3, 2, 3.5)
    assert [each["score"] for each in log["exams"]] == [None, 4, 3]
    assert log["exams"][2]["advice"] == [{"author": "Physician", "text": "Gain too high"}]
    assert clinic.nurse2.call("get", "visit/log/")["exams"] == []


def test_a_marked_frame_shows_only_while_its_clip_is_not_held(clinic):
    clip = clinic.clip()
    exam = clip.exam
    frame = {"clip": clip.pk, "frame": 2}
    paths = [
        f"exams/{exam.pk}/conversation/{say(clinic.physician, exam, **frame, marks=marks)['id']}/picture/"
        for marks in ([], [ARROW])
    ]
    plain, marked = (
        np.asarray(Image.open(io.BytesIO(clinic.nurse.call("get", path).content)), int)
        for path in paths
    )
    assert np.ptp(plain, axis=2).max() < 20 < np.ptp(marked, axis=2).max()  # No heatmap: all grey.
    clinic.nurse.call("post", f"clips/{clip.pk}/report-identifier/")
    clinic.nurse.call("get", paths[1], expect=404)
    assert talk(clinic.nurse, exam)["messages"][1]["is_held"]
    say(clinic.physician, exam, 409, **frame)


def test_what_cannot_be_sent_is_refused_with_its_reason(clinic, monkeypatch):
    clip, other = clinic.clip(), clinic.exam()
    exam = clip.exam
    for content, reason in (
        ({"text": " "}, "Write something"),
        ({"text": "x" * 2001}, "2000"),
        ({"score": 6}, "Score"),
        ({"frame": 1}, "which clip"),
        ({"clip": clip.pk, "frame": 10**12}, "no such frame"),
        ({"clip": clip.pk, "frame": 1, "marks": [ARROW]}, "on the frame"),
    ):
        assert reason in say(clinic.physician, exam, 400, **content)["detail"]
    assert "not of this exam" in say(clinic.physician, other, 400, clip=clip.pk, frame=0)["detail"]
    say(clinic.nurse, exam, 403, score=5), say(clinic.nurse, exam, 403, clip=clip.pk, frame=0)
    monkeypatch.setattr("lusweb.care.conversation.messages.MOST_MESSAGES", 1)
    say(clinic.nurse, exam, text="One"), say(clinic.nurse, exam, 400, text="Two")


def test_messages_follow_a_moved_exam_and_go_with_its_patient(clinic):
    exam, right = clinic.exam(clinic.patient("Somebody Else")), clinic.patient()
    say(clinic.nurse, exam, text="Wrong door")
    clinic.nurse.call("post", f"exams/{exam.pk}/move/", {"patient": right.pk})
    assert clinic.physician.call("get", "replies/")[0]["patient"]["name"] == NAME
    clinic.admin.call("post", f"patients/{right.pk}/erase/", {"name": NAME})
    assert not Message.objects.exists()


def test_home_has_the_whole_week_and_the_log_has_the_rest(clinic, django_assert_max_num_queries):
    patient = clinic.patient()
    details = {"service": clinic.service, "patient": patient, "operator": clinic.nurse.user}
    Exam.objects.bulk_create(Exam(**details) for _ in range(60))
    with django_assert_max_num_queries(30):
        assert len(clinic.nurse.call("get", "visit/")["exams"]) == 60
    pages = [clinic.nurse.call("get", f"visit/log/?page={number}") for number in (1, 2)]
    assert [(len(page["exams"]), page["has_more"]) for page in pages] == [(50, True), (10, False)]
    clinic.nurse.call("get", "visit/log/?page=0", expect=400)


def test_a_second_nurse_is_briefed_with_the_plan_in_force(clinic):
    exam = clinic.exam(vitals={"weight_kg": 82})
    clinic.sign(exam, plan="Furosemide 40 mg")
    briefing = clinic.nurse2.call("get", f"patients/{exam.patient_id}/briefing/")
    assert briefing["plan"]["text"] == "Furosemide 40 mg"
    assert briefing["last_exam"]["vitals"]["weight_kg"] == 82
