import numpy as np
import pytest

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
