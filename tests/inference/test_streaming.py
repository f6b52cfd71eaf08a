import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.anonymise import survey, text
from inference.media.read_ahead import ahead
from inference.media.readers import Frame


@settings(max_examples=60)
@given(st.integers(0, 999), st.integers(32, 130), st.integers(32, 130), st.sampled_from([50, 1920]))
def test_working_only_on_what_changed_gives_what_whole_frames_would(seed, height, width, long_side):
    rng = np.random.default_rng(seed)
    pictures = [rng.integers(0, 90, (height, width, 3), np.uint8)]
    for _ in range(6):
        top, left, rows, columns = rng.integers(0, (height, width, 30, 30))
        pictures.append(pictures[-1].copy())
        patch = pictures[-1][top : top + rows, left : left + columns, rng.integers(3)]
        patch[:] = rng.integers(0, 256, patch.shape[1])
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(survey, "LONG_SIDE_PX", long_side)
        found = survey.survey_clip(Frame(each, at, 1) for at, each in enumerate(pictures))
    greys = [survey.resized(survey.brightness(each), found.scale) for each in pictures]
    assert np.array_equal(found.strokes, [survey._cells(survey.stroke_map(each)) for each in greys])
    assert np.array_equal(found.peak, np.max(greys, 0))
    assert np.array_equal(found.steady, np.median(greys, 0))


def test_reading_ahead_keeps_order_passes_errors_on_and_leaves_no_thread():
    before = threading.active_count()
    assert list(ahead(range(50))) == list(range(50))
    with pytest.raises(ZeroDivisionError):
        list(ahead(1 / number for number in range(9, -1, -1)))
    next(endless := ahead(iter(int, 1)))
    endless.close()
    assert threading.active_count() == before


@settings(max_examples=40)
@given(st.sets(st.integers(0, 19)), st.sampled_from([3, 99]))
def test_chosen_frames_are_the_same_whether_kept_or_decoded_again(wanted, room_for):
    frames = [Frame(np.full((32, 32, 3), at, np.uint8), at / 10, 0.1) for at in range(20)]
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(survey, "CACHE_BYTES", room_for * frames[0].pixels.nbytes)
        found = survey.survey_clip(frames)
    assert found.glances == list(range(0, 20, 3))
    assert list(found.glanced) == (found.glances if room_for > 7 else [])
    chosen = text._chosen(found, lambda: iter(frames), wanted)
    assert [(at, pixels[0, 0, 0]) for at, pixels in chosen] == [(at, at) for at in sorted(wanted)]
