"""Whether three samples are RGB or YCbCr. Archives convert the pixels and leave the tag as it was."""

import io

import cv2
import numpy as np
from PIL import Image, JpegImagePlugin

from inference.arrays import Picture

GREY, GAUDY = 6, 40  # the median spread of a picture's channels


def has_subsampled_chroma(jpeg: bytes) -> bool:
    """Only YCbCr is stored so."""
    return JpegImagePlugin.get_sampling(Image.open(io.BytesIO(jpeg), formats=["JPEG"])) > 0


def as_rgb(samples: Picture, *, is_called_ybr: bool) -> Picture:
    """Believe the tag, unless it makes the picture gaudy and the other reading makes it grey."""
    few = np.ascontiguousarray(samples[::8, ::8])
    as_called, otherwise = _spread(few), _spread(_from_ybr(few))
    if is_called_ybr:
        as_called, otherwise = otherwise, as_called
    is_miscalled = as_called > GAUDY and otherwise < GREY
    return _from_ybr(samples) if is_called_ybr != is_miscalled else np.ascontiguousarray(samples)


def _from_ybr(samples: Picture) -> Picture:
    return cv2.cvtColor(samples[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB)


def _spread(pixels: Picture) -> float:
    return float(np.median(np.ptp(pixels, axis=2)))
