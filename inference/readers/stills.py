"""PNG and JPEG."""

import warnings
from typing import IO

import numpy as np
from PIL import Image, ImageOps

from inference.arrays import Picture
from inference.errors import UnreadableClip
from inference.readers import refusals
from inference.readers.source import Frame, Source, check_size
from inference.readers.video import read_video


def read_still(file: IO[bytes]) -> Source:
    file.seek(0)
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(file, formats=("PNG", "JPEG"))
            check_size(*image.size)
            if image.format == "PNG" and getattr(image, "is_animated", False):
                return read_video(file)
            frame = Frame(_as_rgb(ImageOps.exif_transpose(image)), 0, 0)
    except UnreadableClip:
        raise
    except Image.DecompressionBombError:
        raise UnreadableClip(refusals.TOO_MANY_PIXELS) from None
    except Exception as error:  # Pillow raises many kinds for bad data.
        cut_off = "truncated" in str(error).lower()
        raise UnreadableClip(refusals.CUT_OFF if cut_off else refusals.DAMAGED) from None
    return Source(lambda: iter([frame]))


def _as_rgb(image: Image.Image) -> Picture:
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey rather than scale it.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    backdrop = Image.new("RGBA", image.size, "black")
    return np.asarray(Image.alpha_composite(backdrop, image.convert("RGBA")).convert("RGB"))
