"""Pictures, through Pillow. An animated WebP, or a TIFF of several pages, is a clip."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

import numpy as np
import pillow_heif
from PIL import Image, ImageOps, ImageSequence

from inference.arrays import Picture
from inference.errors import UnreadableClip
from inference.media.readers import refusals
from inference.media.readers.containers import is_cut_off
from inference.media.readers.source import ASSUMED_FPS, Frame, Source, check_length, check_size
from inference.media.readers.video import read_video

FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "AVIF", "HEIF")
NEW_SUBFILE_TYPE, IS_THUMBNAIL = 254, 1  # a TIFF tag, and its first bit

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
warnings.filterwarnings("ignore", module=r"PIL\b")  # It warns of metadata, which we never use.


@contextmanager
def _opened(file: IO[bytes]) -> Iterator[Image.Image]:
    file.seek(0)
    try:
        yield Image.open(file, formats=FORMATS)
    except UnreadableClip:
        raise
    except Image.DecompressionBombError:
        raise UnreadableClip(refusals.TOO_MANY_PIXELS) from None
    except Exception as error:  # Pillow raises many kinds for bad data.
        cut_off = "truncated" in str(error).lower()
        raise UnreadableClip(refusals.CUT_OFF if cut_off else refusals.DAMAGED) from None


def read_still(file: IO[bytes]) -> Source:
    if is_cut_off(file):
        raise UnreadableClip(refusals.CUT_OFF)
    with _opened(file) as image:
        check_size(*image.size)
        is_animated = getattr(image, "is_animated", False)
        if is_animated and image.format == "PNG":
            return read_video(file)
        # The further pictures of a phone's JPEG or HEIC are previews and depth maps.
        if is_animated and image.format in ("WEBP", "TIFF"):
            if sum(1 for _ in _pages(image)) > 1:
                return Source(partial(_frames, file), timing_assumed=image.format == "TIFF")
            image = next(_pages(image))
        frame = Frame(_as_rgb(image), 0, 0)
    return Source(lambda: iter([frame]))


def _pages(image: Image.Image) -> Iterator[Image.Image]:
    size = None
    for count, page in enumerate(ImageSequence.Iterator(image), 1):
        check_length(count, 0)
        if getattr(page, "tag_v2", {}).get(NEW_SUBFILE_TYPE, 0) & IS_THUMBNAIL:
            continue
        check_size(*page.size)
        if page.size != (size := size or page.size):
            raise UnreadableClip(refusals.UNLIKE_PAGES)
        yield page


def _frames(file: IO[bytes]) -> Iterator[Frame]:
    time_s = 0.0
    with _opened(file) as image:
        for page in _pages(image):
            pixels = _as_rgb(page)  # A WebP frame's length is known once it is loaded.
            length_s = page.info.get("duration", 0) / 1000 or 1 / ASSUMED_FPS
            check_length(1, time_s + length_s - 1)
            yield Frame(pixels, time_s, length_s)
            time_s += length_s


def _as_rgb(image: Image.Image) -> Picture:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):  # Pillow would clip deep grey rather than scale it.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.mode in ("I", "F"):  # These have no set white.
        levels = np.nan_to_num(np.asarray(image, float)).clip(0)
        image = Image.fromarray((levels / (levels.max() or 1) * 255).astype(np.uint8))
    backdrop = Image.new("RGBA", image.size, "black")
    return np.asarray(Image.alpha_composite(backdrop, image.convert("RGBA")).convert("RGB"))
