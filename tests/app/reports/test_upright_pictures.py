import io

import numpy as np
import pytest
from PIL import Image

from lusweb.reports.pictures import marked_frame
from tests.app.reports.test_signs_and_marks import LINE, with_facts

pytestmark = pytest.mark.physician


def test_a_sideways_clips_picture_is_turned_with_its_marks_unless_that_is_a_guess(clinic):
    clip = clinic.clip()

    def picture(**facts):
        with_facts(clip, **facts)
        jpeg = marked_frame(clip.pk, 4, [LINE | {"kind": "arrow"}])
        return np.asarray(Image.open(io.BytesIO(jpeg)), int)

    def ink(pixels):
        return np.argwhere(pixels[..., 0] - pixels[..., 2] > 90).mean(0)

    plain = picture(turns=0)
    for turns in (1, 2, 3):
        turned, expected = picture(turns=turns), np.rot90(plain, turns)
        assert np.abs(turned - expected).mean() < 2
        assert ink(turned) == pytest.approx(ink(expected), abs=2)
    assert np.array_equal(picture(turns=1, turns_are_certain=False), plain)
