import numpy as np
import pytest

from inference.runtime.signs import FINDINGS
from inference.simulator.clips import KINDS, SimulatedClip
from inference.simulator.probe import PROBES
from inference.tasks.scales import coverage_grade


@pytest.mark.parametrize(
    ("share", "grade"), [(0, 0), (0.01, 1), (0.3, 1), (0.31, 2), (0.5, 2), (0.51, 3)]
)
def test_the_papers_cut_points(share, grade):
    assert coverage_grade(share) == grade


@pytest.mark.parametrize("probe", PROBES)
@pytest.mark.parametrize("kind", KINDS)
def test_a_clip_is_seeded_moves_smoothly_and_stays_in_its_beam(kind, probe):
    clip = SimulatedClip(3, kind, aim=2, probe=probe, height_px=128)
    first, second = (frame.picture.astype(float) for frame in clip.frames(2))
    assert (
        first == SimulatedClip(3, kind, aim=2, probe=probe, height_px=128).frame(0).picture
    ).all()
    assert 0 < np.abs(first - second).mean() < 0.3 * first.mean() + 1
    assert not first[~clip.beam].any()
    assert (clip.frame(0).label.grade is not None) == (kind == "parenchymal")


def test_labels_match_the_picture():
    brighter, coverages = [], {aim: [] for aim in range(4)}
    for seed in range(60):
        frame = SimulatedClip(seed, aim=seed % 4, height_px=160).frame(0)
        coverages[seed % 4].append(frame.coverage)
        assert frame.b_lines.any() == (frame.label.grade > 0)
        if frame.label.grade == 1:
            beside = np.roll(frame.b_lines, 9, 1) | np.roll(frame.b_lines, -9, 1)
            brighter.append(
                frame.picture[frame.b_lines].mean() > frame.picture[beside & ~frame.b_lines].mean()
            )
    means = [np.mean(coverages[aim]) for aim in range(4)]
    assert means[0] == 0 and means == sorted(means) and means[3] > 0.5
    assert np.mean(brighter) > 0.75  # A faint line may run beside a bright column of A-lines.


@pytest.mark.parametrize("kind", KINDS[:2])
@pytest.mark.parametrize("signs", [(), ("effusion",), ("consolidation",), FINDINGS])
def test_a_chest_has_the_signs_that_were_asked_for_and_no_others(kind, signs):
    frames = [SimulatedClip(seed, kind, signs=signs, height_px=96).frame(0) for seed in range(8)]
    for name in FINDINGS:
        shown = np.mean([frame.mask(name).any() for frame in frames])
        assert shown > 0.6 if name in signs else shown == 0
    assert not any((frame.mask("effusion") & frame.mask("organ")).any() for frame in frames)
    assert any(frame.mask("organ").any() for frame in frames) == (kind == "pleural")


def test_fluid_is_darker_than_the_lung_that_floats_in_it():
    frames = [
        SimulatedClip(seed, "pleural", signs=FINDINGS, height_px=96).frame(0) for seed in range(12)
    ]
    fluid, lung = (
        np.concatenate([frame.picture[frame.mask(name)] for frame in frames]) for name in FINDINGS
    )
    assert fluid.mean() < 0.75 * lung.mean()


def test_lung_that_does_not_slide_moves_less():
    def movement(seed, slides):
        clip = SimulatedClip(seed, signs=(), slides=slides, probe="linear", height_px=96)
        return np.std([frame.picture[60:] for frame in clip.frames(6, fps=2)], axis=0).mean()

    assert sum(movement(seed, False) < movement(seed, True) for seed in range(4)) == 4
