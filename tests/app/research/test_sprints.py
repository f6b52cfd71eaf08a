from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lusweb.analysis.models import Prediction
from lusweb.audit.models import Event
from lusweb.exams.models import Clip
from lusweb.research.labels import answers_of
from lusweb.research.models import Reservation, Sprint
from lusweb.research.sprints.study import paired_t_test
from tests.app.research.test_exports import opened, table
from tests.clinic import Person, predicted
from tests.media import clip_bytes, distinct, zipped

pytestmark = pytest.mark.admin


def stock(clinic, lungs, bases=0):
    kinds = ["parenchymal"] * lungs + ["pleural"] * bases
    clinic.imported(
        archive=zipped(
            {
                f"patient_{n}.mp4": distinct(clip_bytes(kind=k, aim=2), n)
                for n, k in enumerate(kinds)
            }
        )
    )


def build(clinic, pool, expect=None, **options):
    options = {"name": "S", "pool": pool, "readers": ["physician"]} | options
    return clinic.admin.call("post", f"services/{clinic.service.pk}/sprints/", options, expect)


def clips_of(sprint):
    return set(Sprint.objects.get(pk=sprint["id"]).items.values_list("clip_id", flat=True))


def read(person, sprint, outcome="label", seconds=10, **label):
    path = f"sprints/{sprint['id']}/turn/"
    clip = person.call("get", path)["clips"][0]
    person.call("post", path, {"clip": clip["id"], "outcome": outcome, "seconds": seconds, **label})
    return clip


def turn(person, sprint):
    return person.call("get", f"sprints/{sprint['id']}/turn/")


def undo(person, sprint, clip, expect=None):
    return person.call("post", f"sprints/{sprint['id']}/undo/", {"clip": clip["id"]}, expect)


def double_read(clinic):
    readers = ["physician", "physician2"]
    return build(clinic, "random", readers=readers, double_read=True, adjudicator="physician3")


def label_of(clip):
    (answers,) = answers_of(
        list(Clip.objects.filter(pk=clip["id"]).values_list("pk", flat=True))
    ).values()
    return answers.consensus.source, answers.consensus.label and answers.consensus.label.grade


def overview(clinic):
    return clinic.admin.call("get", f"services/{clinic.service.pk}/sprints/")


def test_each_pool_draws_what_it_says(clinic):
    stock(clinic, 2, 1)
    waiting = clinic.clip()
    lungs = set(
        Prediction.objects.filter(task="view", summary__label="parenchymal").values_list(
            "run__clip_id", flat=True
        )
    ) - {waiting.pk}

    def drawn(pool, **options):
        sprint = build(clinic, pool, **options)
        clinic.admin.call("post", f"sprints/{sprint['id']}/close/")
        return clips_of(sprint)

    assert drawn("partition") == lungs and len(drawn("random")) == 3
    assert drawn("partition", view="pleural") == drawn("random") - lungs
    least_sure = min(
        Prediction.objects.filter(task="view").exclude(run__clip=waiting),
        key=lambda p: abs(p.probability - 0.5),
    )
    (unsure,) = drawn("unsure", view="pleural", size=1)
    assert (
        Prediction.objects.get(run__clip=unsure, task="view").probability == least_sure.probability
    )
    corrected, agreed, drafted = (clinic.clip(content=clip_bytes(aim=2)) for _ in range(3))
    grade = predicted(agreed).grade
    for clip, answered in ((corrected, 0), (agreed, grade), (drafted, grade)):
        clinic.answer(clip, grade=answered)
        clinic.sign(clip.exam)
    clinic.begin_addendum(drafted.exam)
    clinic.answer(drafted, grade=0)
    assert drawn("corrected") == {corrected.pk}
    build(clinic, "random")
    assert "No clip fits" in build(clinic, "random", 400)["detail"]


def test_a_blind_double_read_is_adjudicated(clinic):
    stock(clinic, 2)
    build(clinic, "random", 400, double_read=True)
    sprint = build(
        clinic,
        "random",
        readers=["physician", "physician2"],
        double_read=True,
        adjudicator="physician3",
    )
    for person, grades in ((clinic.physician, (1, 1)), (clinic.physician2, (1, 3))):
        clips = [read(person, sprint, grade=grade) for grade in grades]
        assert all(clip["withheld"] and clip["prediction"] is None for clip in clips)
    agreed, disputed = (Clip.objects.get(pk=clip["id"]) for clip in clips)
    assert clinic.physician3.get(f"/api/clips/{disputed.pk}/heatmaps/view/").status_code == 403
    assert clinic.physician2.call("get", f"clips/{agreed.pk}/")["prediction"]
    assert label_of(clips[1]) == ("disputed", None)

    hers = turn(clinic.physician3, sprint)
    assert (hers["left"], hers["disputed"]) == (1, ["Grade 1 (Up to 30%)", "Grade 3 (Over 50%)"])
    read(clinic.physician3, sprint, grade=2)
    found = answers_of([agreed.pk, disputed.pk]).values()
    assert [(a.consensus.source, a.consensus.label.grade, a.final[-1].blind) for a in found] == [
        ("sprint", 1, True),
        ("adjudication", 2, True),
    ]
    again = {"clip": agreed.pk, "outcome": "skip", "seconds": 1}
    clinic.physician.call("post", f"sprints/{sprint['id']}/turn/", again, 409)

    found = clinic.admin.call("get", "dashboard/")["agreement"]["physicians"]
    assert (found["answers"], found["counts"][1][1], found["counts"][3][1], found["is_small"]) == (
        2,
        1,
        1,
        True,
    )


def test_readers_of_a_single_read_are_never_handed_the_same_clip(clinic):
    stock(clinic, 3)
    sprint = build(clinic, "random", readers=["physician", "physician2", "physician3"])
    people = clinic.physician, clinic.physician2, clinic.physician3
    handed = [turn(person, sprint)["clips"][0]["id"] for person in people]
    assert len(set(handed)) == 3
    assert [turn(person, sprint)["clips"][0]["id"] for person in people] == handed
    path, skip = f"sprints/{sprint['id']}/turn/", {"outcome": "skip", "seconds": 1}
    clinic.physician.call("post", path, {"clip": handed[1], **skip}, 409)
    read(clinic.physician, sprint, grade=1)
    assert turn(clinic.physician, sprint)["clips"] == []

    walked_away = Reservation.objects.filter(reader=clinic.physician2.user)
    walked_away.update(until=timezone.now() - timedelta(seconds=1))
    assert read(clinic.physician, sprint, grade=1)["id"] == handed[1]
    clinic.physician2.call("post", path, {"clip": handed[1], **skip}, 409)


def test_the_clip_fetched_ahead_is_the_one_that_comes_next(clinic):
    stock(clinic, 4)
    sprint = build(clinic, "random", readers=["physician", "physician2"])
    people = clinic.physician, clinic.physician2
    ahead = [turn(person, sprint)["clips"][1]["id"] for person in people]
    for person in people:
        read(person, sprint, grade=1)
    assert [turn(person, sprint)["clips"][0]["id"] for person in people] == ahead


def test_a_wrong_key_is_taken_back_once_and_the_reader_is_still_blind(clinic):
    stock(clinic, 3)
    sprint = build(clinic, "random", readers=["physician", "physician2"])
    first, slip = read(clinic.physician, sprint, grade=1), read(clinic.physician, sprint, grade=3)
    assert turn(clinic.physician, sprint)["last"]["said"] == "Grade 3 (Over 50%)"
    assert clinic.physician.call("get", f"clips/{slip['id']}/")["prediction"] is None
    undo(clinic.physician, sprint, first, 409)
    undo(clinic.physician2, sprint, slip, 409)

    again = undo(clinic.physician, sprint, slip)
    assert (again["clips"][0]["id"], again["clips"][0]["withheld"]) == (slip["id"], True)
    assert (again["last"], label_of(slip)) == (None, ("unreviewed", None))
    undo(clinic.physician, sprint, slip, 409)
    assert turn(clinic.physician2, sprint)["clips"][0]["id"] != slip["id"]
    read(clinic.physician, sprint, grade=2)
    assert (label_of(first), label_of(slip)) == (("sprint", 1), ("sprint", 2))
    blind = clinic.admin.call("get", "dashboard/")["agreement"]["blind"]
    assert [sum(row) for row in blind["counts"]] == [0, 1, 1, 0, 0]


def test_undoing_ends_or_reopens_a_dispute_but_never_undercuts_an_adjudication(clinic):
    stock(clinic, 1)
    sprint = double_read(clinic)
    clip = read(clinic.physician, sprint, grade=1)
    read(clinic.physician2, sprint, grade=2)
    undo(clinic.physician2, sprint, clip)
    assert turn(clinic.physician3, sprint)["left"] == 0
    read(clinic.physician2, sprint, grade=3)
    read(clinic.physician3, sprint, grade=0)
    undo(clinic.physician2, sprint, clip, 409)
    assert undo(clinic.physician3, sprint, clip)["clips"][0]["withheld"]
    assert label_of(clip) == ("disputed", None)


def test_a_grade_that_a_skip_disputes_or_overrules_is_no_label(clinic):
    stock(clinic, 1)
    sprint = double_read(clinic)
    clip = read(clinic.physician, sprint, grade=2)
    read(clinic.physician2, sprint, "skip")
    assert label_of(clip) == ("disputed", None)
    read(clinic.physician3, sprint, "skip")
    (row,) = table(opened(clinic, clinic.export()), "clips.csv")
    assert (row["label_source"], row["label_grade"], row["label_view"]) == ("disputed", "", "")
    assert overview(clinic)["sprints"][0]["progress"]["done"] == 1


def test_a_sprint_closes_once_and_its_disputes_can_still_be_settled(clinic):
    stock(clinic, 2)
    sprint = double_read(clinic)
    clip = read(clinic.physician, sprint, grade=1)
    read(clinic.physician2, sprint, grade=3)
    for _ in range(2):
        clinic.admin.call("post", f"sprints/{sprint['id']}/close/")
    assert Event.objects.filter(action="sprint.closed").count() == 1
    assert turn(clinic.physician, sprint)["left"] == 0
    assert clinic.physician.call("get", f"clips/{clip['id']}/")["prediction"]
    assert "Adjudicate" in clinic.physician3.get("/labelling/").text
    assert read(clinic.physician3, sprint, grade=2)["withheld"]
    assert label_of(clip) == ("adjudication", 2)


def test_disputes_pass_to_another_physician_when_the_adjudicator_has_left(clinic):
    stock(clinic, 2)
    sprint = double_read(clinic)
    for person, grade in ((clinic.physician, 1), (clinic.physician2, 3)):
        clips = [read(person, sprint, grade=grade) for _ in range(2)]
    read(clinic.physician3, sprint, grade=1)
    clinic.admin.call("post", f"sprints/{sprint['id']}/close/")
    clinic.physician3.user.memberships.all().delete()
    assert overview(clinic)["sprints"][0]["adjudicator_has_left"]

    path, new = f"sprints/{sprint['id']}/adjudicator/", Person("new", clinic.service, "physician")
    for unfit in ("physician", "physician3", "nurse"):
        clinic.admin.call("post", path, {"adjudicator": unfit}, 400)
    clinic.admin.call("post", path, {"adjudicator": "new"})
    assert read(new, sprint, grade=2)["withheld"]
    assert [label_of(clip) for clip in clips] == [("adjudication", 1), ("adjudication", 2)]
    assert set(overview(clinic)["reports"][0]["readers"]) == {"physician", "physician2"}


def test_the_report_pairs_each_readers_partitioned_and_control_rates(clinic):
    stock(clinic, 8)
    both = {"readers": ["physician", "physician2"], "size": 4}
    partitioned, control = build(clinic, "partition", **both), build(clinic, "random", **both)
    for outcome, label in (("label", {"grade": 0}), ("skip", {})):
        for person, seconds in ((clinic.physician, 10), (clinic.physician2, 20)):
            read(person, partitioned, seconds=seconds, grade=1)
            read(person, control, outcome, seconds, **label)
    (report,) = clinic.admin.call("get", f"services/{clinic.service.pk}/sprints/")["reports"]
    labels, skips, skipping = report["comparison"].values()
    assert (
        labels["partition"],
        labels["random"],
        skips["random"],
        skipping["random"],
    ) == pytest.approx((270, 135, 135, 30))
    assert labels["test"]["p"] == pytest.approx(stats.ttest_rel([360, 180], [180, 90]).pvalue)
    assert skipping["test"] is None


@given(st.lists(st.integers(-50, 80), min_size=2, max_size=15, unique=True))
def test_the_paired_test_equals_scipys(differences):
    expected = stats.ttest_1samp(differences, 0)
    assert paired_t_test(differences) == pytest.approx(
        {"t": expected.statistic, "p": expected.pvalue}, abs=1e-9
    )
