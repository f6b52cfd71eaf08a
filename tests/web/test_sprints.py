import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lusweb.analysis.models import Prediction
from lusweb.datasets.labels import standing_label
from lusweb.datasets.models import Sprint
from lusweb.datasets.sprint_report import paired_t_test
from lusweb.exams.models import Clip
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


def build(clinic, pool, expect=None, **terms):
    terms = {"name": "S", "pool": pool, "readers": ["physician"]} | terms
    return clinic.admin.call("post", f"services/{clinic.service.pk}/sprints/", terms, expect)


def clips_of(sprint):
    return set(Sprint.objects.get(pk=sprint["id"]).items.values_list("clip_id", flat=True))


def read(person, sprint, outcome="label", seconds=10, **label):
    path = f"sprints/{sprint['id']}/turn/"
    clip = person.call("get", path)["clips"][0]
    person.call("post", path, {"clip": clip["id"], "outcome": outcome, "seconds": seconds, **label})
    return clip


def test_each_pool_draws_what_it_says(clinic):
    stock(clinic, 2, 1)
    waiting = clinic.clip()
    lungs = set(
        Prediction.objects.filter(view="parenchymal").values_list("run__clip_id", flat=True)
    ) - {waiting.pk}

    def drawn(pool, **terms):
        sprint = build(clinic, pool, **terms)
        clinic.admin.call("post", f"sprints/{sprint['id']}/close/")
        return clips_of(sprint)

    assert drawn("partition") == lungs and len(drawn("random")) == 3
    assert drawn("partition", view="pleural") == drawn("random") - lungs
    least_sure = min(
        Prediction.objects.exclude(run__clip=waiting),
        key=lambda p: abs(p.pleural_probability - 0.5),
    )
    (unsure,) = drawn("unsure", view="pleural", size=1)
    assert (
        Prediction.objects.get(run__clip=unsure).pleural_probability
        == least_sure.pleural_probability
    )
    corrected, agreed = Clip.objects.filter(pk__in=lungs)
    (
        clinic.answer(corrected, grade=0),
        clinic.answer(agreed, grade=agreed.runs.get().prediction.grade),
    )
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
    assert clinic.physician2.call("get", f"clips/{disputed.pk}/")["prediction"]
    assert standing_label(list(disputed.answers.all())).source == "disputed"

    turn = clinic.physician3.call("get", f"sprints/{sprint['id']}/turn/")
    assert (turn["left"], turn["disputed"]) == (1, ["Grade 1 (Up to 30%)", "Grade 3 (Over 50%)"])
    read(clinic.physician3, sprint, grade=2)
    labels = [standing_label(list(clip.answers.all())) for clip in (agreed, disputed)]
    assert [(each.source, each.answer.grade, each.answer.blind) for each in labels] == [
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


def test_the_report_pairs_each_readers_partitioned_and_control_rates(clinic):
    stock(clinic, 8)
    both = {"readers": ["physician", "physician2"], "size": 4}
    partitioned, control = build(clinic, "partition", **both), build(clinic, "random", **both)
    for person, seconds in ((clinic.physician, 10), (clinic.physician2, 20)):
        (
            read(person, partitioned, seconds=seconds, grade=0),
            read(person, partitioned, seconds=seconds, grade=1),
        )
        read(person, control, seconds=seconds, grade=0), read(person, control, "skip", seconds)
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
