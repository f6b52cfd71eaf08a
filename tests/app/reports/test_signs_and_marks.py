"""Signs, measurements, marked frames and the next scan, from the answer to the PDF."""

import base64
import io
from datetime import timedelta
from unittest.mock import patch

import numpy as np
import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from inference.media.encode import ClipWriter
from inference.media.readers import Frame
from lusweb.clips.models import AnonymisedClip
from lusweb.exams.models import Clip
from lusweb.reading.m_mode import MOST_SECONDS, m_mode
from lusweb.reading.models import Answer
from lusweb.reports.zones import describe, with_signs, zone_signs
from lusweb.web.errors import Refused
from tests.pdfs import pictures_in, text_of

pytestmark = pytest.mark.physician
LINE = {"frame": 4, "start": [300, 150], "end": [330, 190]}  # 50 pixels
CALIPER = LINE | {"kind": "caliper", "of": "fluid"}


def with_facts(clip, **facts):
    AnonymisedClip.objects.filter(clip=clip).update(facts=clip.anonymised.facts | facts)


def yellow_pixels(jpeg):
    red, green, blue = np.asarray(Image.open(io.BytesIO(jpeg)).convert("RGB"), int).T
    return int(((red > 200) & (green > 180) & (red - blue > 90)).sum())


def test_signs_measurements_and_marked_frames_are_signed_printed_and_amended(clinic):
    clip = clinic.clip(zone="R4")
    with_facts(clip, mm_per_px=0.5)
    findings = {
        "view": "pleural",
        "effusion_size": "moderate",
        "effusion_character": "septated",
        "sliding": False,
        "lung_point": True,
        "key_frame": 9,
    }
    marks = [CALIPER | {"mm": 1}, LINE | {"kind": "arrow"}, LINE | {"kind": "m_mode"}]
    clinic.answer(clip, **findings, marks=marks)
    clinic.physician.call(
        "post", f"exams/{clip.exam_id}/rest-normal/", clinic.reading(clip.exam)["exam"]
    )
    report = clinic.sign(clip.exam)

    zone = report["amended"]["zones"][3]
    assert zone["signs"] == ["Moderate effusion", "No sliding", "Lung point"]
    assert (zone["effusion"], zone["consolidation"]) == (True, False)
    assert [(each["of"], each["mm"]) for each in zone["measurements"]] == [("fluid", 25)]
    assert [each["caption"] for each in report["key_frames"]] == [
        "R4, frame 10",
        "R4, frame 5. Fluid depth 25.0 mm. Arrow",
        "R4, frame 5. M-mode",
    ]
    path = f"reports/{report['id']}/"
    pictures = [f"{path}key-frames/{each['id']}/" for each in report["key_frames"]]
    plain, marked, _ = map(clinic.nurse.download, pictures)
    assert yellow_pixels(plain) == 0 < yellow_pixels(marked)
    pdf = clinic.physician.download(f"{path}pdf/")
    assert pictures_in(pdf) == 3
    for words in (
        "Moderate effusion",
        "effusion present (moderate, septated)",
        "25.0 mm on frame 5",
    ):
        assert words in text_of(pdf)
    assert "25.0 mm" in str(clinic.physician.call("get", f"{path}fhir/"))

    clinic.answer(clip, **findings, expect=409)
    clinic.begin_addendum(clip.exam)
    clinic.answer(clip, **findings, marks=[CALIPER | {"end": [300, 180]}])
    assert clinic.physician.call("get", path)["key_frames"] == report["key_frames"]
    clinic.amend(clip.exam)
    amended = clinic.physician.call("get", path)
    assert amended["content"] == report["content"] and amended["amended"]["zones"][3]["changed"]
    assert amended["key_frames"][-1]["caption"] == "R4, frame 5. Fluid depth 15.0 mm"
    Clip.objects.update(hold="A name")
    clinic.nurse.call("get", f"{path}key-frames/{amended['key_frames'][-1]['id']}/", expect=409)


def test_a_length_is_never_guessed_and_an_answer_never_contradicts_itself(clinic):
    clip = clinic.clip()
    with_facts(clip, mm_per_px=None)
    typed = CALIPER | {"depth_mm": 120, "depth_px": 400}
    measured = clinic.answer(clip, marks=[typed])
    assert (measured["marks"][0]["mm"], measured["effusion"]) == (15, True)
    assert "from a typed depth of 120 mm" in describe(Answer.objects.get())
    refused = {
        "own scale": {"marks": [CALIPER]},
        "within the picture": {"marks": [typed | {"end": [641, 0]}]},
        "only 15 frames": {"key_frame": 15},
        "two different ends": {"marks": [typed | {"end": LINE["start"]}]},
        "no more than 12": {"marks": [typed] * 13},
        "absent effusion": {"effusion": False, "effusion_size": "large"},
        "absent consolidation": {
            "consolidation": False,
            "marks": [typed | {"of": "consolidation"}],
        },
        "whole clip": {"key_frame": 1, "first_frame": 1, "last_frame": 2},
    }
    for words, findings in refused.items():
        assert words in str(clinic.answer(clip, expect=400, **findings))
    with_facts(clip, depth_changes=True)
    assert "depth changes" in clinic.answer(clip, marks=[typed], expect=400)["detail"]
    strip = clinic.physician.call("post", f"clips/{clip.pk}/m-mode/", LINE)
    assert len(base64.b64decode(strip["levels"])) == strip["rows"] * strip["columns"]


def test_m_mode_has_the_lines_depth_down_and_even_time_across(tmp_path):
    """A bright band sinks a pixel with each frame, and the frames come ever more slowly."""
    times = np.cumsum([0, *np.linspace(0.05, 0.25, 79)])
    with ClipWriter(tmp_path / "clip.mp4", 64, 128) as writer:
        for index, time_s in enumerate(times):
            pixels = np.zeros((128, 64, 3), np.uint8)
            pixels[10 + index : 13 + index] = 255
            writer.write(Frame(pixels, time_s, 0.25))
    strip = m_mode(tmp_path / "clip.mp4", {"frame": 60, "start": [9, 0], "end": [9, 127]}, 12.1)
    assert strip.from_s <= times[60] < strip.to_s <= strip.from_s + MOST_SECONDS + 0.3
    moments = np.linspace(strip.from_s, strip.to_s, strip.levels.shape[1], endpoint=False)
    expected = 10 + np.searchsorted(times, moments + 0.0001) - 1
    assert ((strip.levels > 128).argmax(axis=0) == expected).mean() > 0.98


MAYBE = st.sampled_from([None, True, False])
ANSWERS = st.builds(
    Answer,
    grade=st.just(1),
    unreadable=st.booleans(),
    wrong_zone=st.booleans(),
    sliding=MAYBE,
    effusion=MAYBE,
    consolidation=MAYBE,
    comment=st.sampled_from(["", "no; effusion present; Unreadable"]),
)


@given(st.lists(ANSWERS, max_size=3))
def test_no_clip_hides_anothers_sign_and_an_older_report_shows_the_same(answers):
    signs = zone_signs(answers)
    assert bool(signs["effusion"]) == any(a.effusion and not a.wrong_zone for a in answers)
    assert signs["effusion"] is not False or any(a.is_counted for a in answers)
    older = {"findings": list(map(describe, answers))}
    assert with_signs(older) == older | signs


def test_the_next_scan_is_kept_in_the_draft_signed_and_replaced_by_an_addendum(clinic):
    exam, nurse = clinic.exam(vitals={"pulse": 80}), clinic.nurse2.user
    order = {"next_scan_in_days": 2, "next_scan_note": "Weigh first", "next_scan_nurse": nurse.pk}
    stranger = order | {"next_scan_nurse": clinic.admin.user.pk}
    assert "only to a nurse" in clinic.sign(exam, expect=400, **stranger)["detail"]
    assert clinic.reading(exam)["draft"]["next_scan_note"] == "Weigh first"

    def refuse(report):
        raise Refused("Not now.")

    with patch("lusweb.hospital.deliveries.follow_signature", refuse):
        clinic.sign(exam, expect=400, **order)
    assert not (exam.reports.exists() or exam.notices.exists() or exam.patient.scanorders.exists())

    path = f"reports/{clinic.sign(exam, **order)['id']}/"
    due = timezone.localdate() + timedelta(days=2)
    clinic.amend(exam)
    pdf = text_of(clinic.physician.download(f"{path}pdf/"))
    assert f"Due {due}, 8-zone protocol, by Nurse2. Weigh first" in pdf
    revision = clinic.reading(exam)["exam"]["revision"]
    clinic.amend(exam, next_scan_in_days=5)
    again = clinic.amend(exam, next_scan_in_days=5, revision=revision, expect=409)
    assert again["detail"] == "You have signed this already."
    report = clinic.physician.call("get", path)
    assert [report[each]["next_scan"]["in_days"] for each in ("content", "amended")] == [2, 5]


def test_phrases_are_her_own(clinic):
    phrase = {"part": "plan", "text": "Rescan in 48 h."}
    kept = clinic.physician.call("post", "phrases/", phrase)
    assert clinic.physician.call("post", "phrases/", phrase) == kept
    assert clinic.physician2.call("get", "phrases/") == []
    clinic.physician2.call("delete", f"phrases/{kept['id']}/", expect=404)
    clinic.physician.call("delete", f"phrases/{kept['id']}/")
    assert clinic.physician.call("get", "phrases/") == []


@pytest.mark.parametrize("probability", [0.45, 0.9], ids=["unsure", "possible"])
def test_calling_the_rest_normal_leaves_a_flagged_clip_to_her(clinic, map_says, probability):
    map_says(effusion=probability)
    clip = clinic.clip()

    def after_calling_it_normal(**findings):
        clinic.answer(clip, grade=0, **findings)
        seen = clinic.reading(clip.exam)["exam"]
        clinic.physician.call("post", f"exams/{clip.exam_id}/rest-normal/", seen)
        zone = clinic.reading(clip.exam)["preview"]["zones"][0]
        return zone["sliding"], zone["effusion"], zone["consolidation"]

    assert after_calling_it_normal() == (None, None, None)
    assert after_calling_it_normal(effusion=True) == (True, True, False)
