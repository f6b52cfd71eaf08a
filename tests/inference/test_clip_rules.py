import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.runtime.card import ClipRule
from inference.runtime.clip_rules import decide, decide_among
from inference.tasks import b_lines, view
from inference.training.rule_search import RUNS, THRESHOLDS, WIDTHS, best_rule, positive_calls

PAPER_VIEW_RULE = ClipRule(**view.PAPER_RULE)
WORST_WINDOW = ClipRule(**b_lines.WORST_WINDOW)


def wandering(seed, count):
    rng = np.random.default_rng(seed)
    return 1 / (1 + np.exp(-rng.normal(0, 0.4, count).cumsum() - rng.normal(0, 1)))


def view_verdict(pleural, fps=30, rule=PAPER_VIEW_RULE):
    both = np.column_stack([1 - pleural, pleural])
    return decide(rule, both, np.arange(len(pleural)) / fps, len(pleural) / fps)


def papers_rule(pleural, width, run, threshold):
    streak = 0
    for start in range(len(pleural) - width + 1):
        streak = streak + 1 if np.mean(pleural[start : start + width]) >= threshold else 0
        if streak == run:
            return True
    return False


@given(st.integers(0, 9999), st.integers(23, 120))
def test_at_30_fps_it_is_the_papers_rule(seed, count):
    pleural = wandering(seed, count)
    assert view_verdict(pleural).label == papers_rule(pleural, 17, 7, 0.7)


@given(st.integers(0, 9999), st.integers(10, 60))
def test_the_frame_rate_does_not_change_the_verdict(seed, count):
    pleural = wandering(seed, count)
    slow, fast = view_verdict(pleural, 10), view_verdict(pleural.repeat(6), 60)
    assert (slow.label, slow.probability) == (fast.label, pytest.approx(fast.probability))


@pytest.mark.parametrize(("count", "label"), [(1, 1), (22, 1), (23, 0)])
def test_a_clip_too_short_for_the_rule_goes_by_its_mean(count, label):
    assert view_verdict(np.full(count, 0.6)).label == label


@given(st.integers(0, 9999), st.integers(1, 90), st.floats(0.01, 0.3))
def test_grade_probability_and_timeline_agree_at_any_timing(seed, count, longest_s):
    rng = np.random.default_rng(seed)
    present = wandering(seed, count)[:, None]
    frames = np.hstack([1 - present, present * rng.dirichlet([1, 1, 1], count)])
    ends = rng.uniform(0.005, longest_s, count).cumsum()
    verdict = decide(WORST_WINDOW, frames, np.append(0, ends[:-1]), ends[-1])
    assert (verdict.label > 0) == (verdict.probability >= 0.5)
    assert verdict.probability == pytest.approx((1 - verdict.smoothed[:, 0]).max())
    if verdict.label:
        assert verdict.label == 1 + verdict.smoothed[verdict.smoothed[:, 0].argmin(), 1:].argmax()
    assert verdict.span[0] <= verdict.key_frame <= verdict.span[1] < count


def test_one_bad_frame_does_not_decide_a_clip():
    frames = np.tile([0.95, 0.05, 0, 0], (100, 1))
    frames[40] = 0, 0, 0, 1
    assert decide(WORST_WINDOW, frames, np.arange(100) / 25, 4).label == 0


@given(
    st.integers(0, 9999),
    st.integers(1, 100),
    st.integers(0, 39),
    st.integers(0, 39),
    st.integers(0, 8),
)
def test_the_vectorised_search_calls_clips_as_serving_does(seed, count, width, run, threshold):
    pleural = wandering(seed, count)
    calls = positive_calls(pleural, np.arange(count) / 30, count / 30)
    rule = ClipRule(
        window_s=WIDTHS[width] / 30, run_s=RUNS[run] / 30, threshold=THRESHOLDS[threshold]
    )
    assert calls.size == 14_400
    assert calls[width, run, threshold] == view_verdict(pleural, rule=rule).label


def test_the_search_returns_its_best_setting():
    right = np.zeros((40, 40, 9))
    right[16, 6, 6] = 1
    assert best_rule(right) == PAPER_VIEW_RULE


@given(st.integers(0, 999), st.lists(st.booleans(), min_size=2, max_size=90).filter(any))
def test_frames_with_no_beam_have_no_say(seed, shows_beam):
    shown, times_s = np.array(shows_beam), np.arange(len(shows_beam)) / 25
    verdicts = []
    for elsewhere in 0.0, 1.0:
        positive = np.where(shown, wandering(seed, len(shown)), elsewhere)
        both = np.column_stack([1 - positive, positive])
        verdicts.append(decide_among(shown, WORST_WINDOW, both, times_s, len(shown) / 25))
    one, other = verdicts
    assert (one.probability, one.key_frame) == (other.probability, other.key_frame)
    assert np.array_equal(one.smoothed, other.smoothed) and len(one.smoothed) == len(shown)
    first, last = one.span
    assert first <= one.key_frame <= last and shown[first : last + 1].all()
