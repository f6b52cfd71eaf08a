"""Files for tests, made as devices make them."""

import io
import tempfile
import zipfile
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import numpy as np
from pydicom import Dataset, FileMetaDataset
from pydicom.uid import ExplicitVRLittleEndian, UltrasoundMultiFrameImageStorage, generate_uid

from inference.media.readers import open_clip
from inference.simulator.clips import SimulatedClip
from inference.simulator.screens import Lettering, Screen

NAME = "Quennell Marbury"
COLOURS = np.array([[(220, 30, 30), (30, 200, 60)], [(40, 60, 220), (128, 128, 128)]], np.uint8)


def quadrants(count=6, width=96, height=64):
    """Red, green, blue and grey, which shows any turn, mirror or colour mistake."""
    return [
        COLOURS.repeat(height // 2 + 1, 0).repeat(width // 2 + 1, 1)[:height, :width].copy()
    ] * count


def corner_colours(pixels):
    return pixels[np.ix_([8, -8], [8, -8])].astype(int)


def write_video(
    path, frames, codec="libx264", *, fps=25, times_ms=None, form=None, setup=None, **options
):
    with av.open(
        str(path), "w", format=form, container_options=options.pop("muxer", {})
    ) as container:
        pixel_format = options.pop("pix_fmt", "yuv420p")
        stream = container.add_stream(codec, rate=fps, options=options)
        stream.height, stream.width = frames[0].shape[:2]
        stream.pix_fmt = pixel_format
        if times_ms:
            stream.codec_context.time_base = stream.time_base = Fraction(1, 1000)
        if setup:
            setup(container, stream)
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels, "gray" if pixels.ndim == 2 else "rgb24")
            if times_ms:
                frame.pts, frame.time_base = times_ms[index], Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def dicom(frames, **tags):
    pixels, data = np.stack(frames), Dataset()
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    data.SOPClassUID, data.SOPInstanceUID = UltrasoundMultiFrameImageStorage, generate_uid()
    data.Modality = "US"
    data.set_pixel_data(pixels, "RGB" if pixels.ndim == 4 else "MONOCHROME2", 8 * pixels.itemsize)
    data.update(tags)
    return data


def saved(data, path):
    data.save_as(path, enforce_file_format=True)
    return path


def read_all(path):
    with open_clip(path) as source:
        return list(source.frames())


@cache
def lung_pictures(seed=3, kind="parenchymal", aim=0, count=15, probe="convex"):
    clip = SimulatedClip(seed, kind, aim=aim, probe=probe, height_px=200)
    return clip.beam, [frame.picture for frame in clip.frames(count, fps=10)]


def screen_frames(seed=3, kind="parenchymal", aim=0, *, count=15, probe="convex", **options):
    beam, pictures = lung_pictures(seed, kind, aim, count, probe)
    screen = Screen(seed, beam, Lettering(NAME), size=(640, 480), **options)
    return screen, list(screen.frames(pictures))


@cache
def clip_bytes(seed=3, kind="parenchymal", aim=0, intrusion=None):
    """A second and a half of lung on a scanner's screen, with NAME in its picture and its tags."""
    _, frames = screen_frames(seed, kind, aim, intrusion=intrusion)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clip.mp4")

        def tag(container, stream):
            container.metadata["title"] = stream.metadata["handler_name"] = NAME

        return write_video(
            path, frames, fps=10, setup=tag, preset="ultrafast", crf="16"
        ).read_bytes()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def distinct(content, number):
    """The same clip as another file, by a box at its end that players skip."""
    return content + (12).to_bytes(4) + b"free" + number.to_bytes(4)
