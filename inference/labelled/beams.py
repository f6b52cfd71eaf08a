"""A clip's frames as the models see them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from inference.anonymise.geometry import Geometry
from inference.anonymise.layout import find_layout
from inference.anonymise.shapes import Box
from inference.anonymise.survey import survey_clip
from inference.arrays import Mask
from inference.errors import UnreadableClip
from inference.media.readers import Frame, Source, open_clip
from inference.media.readers.replay import replayed
from inference.tasks.model_input import model_input

MISMATCH = "Its stored geometry is of another clip."


@dataclass(frozen=True)
class Beams:
    frames: Iterator[Frame]
    shows_beam: Mask  # the frames that count
    geometry: Geometry | None = None  # A simulated clip has none.


@contextmanager
def open_beams(path: Path, geometry: Geometry | None = None) -> Iterator[Beams]:
    """Without a stored geometry, the beam is found as the pipeline finds it. Text is not looked for."""
    with open_clip(path) as source:
        if geometry is None:
            source = replayed(source)
            geometry = _find_geometry(source)
        yield Beams(_frames(source, geometry), geometry.shows_beam, geometry)


def _find_geometry(source: Source) -> Geometry:
    survey = survey_clip(source.frames())
    layout = find_layout(survey, source)
    outline = Box(0, 0, *survey.size).corners if layout.outline is None else layout.outline
    return Geometry(
        size=survey.size,
        outline=outline,
        box=Box.around(outline).within(*survey.size),
        is_beam=layout.outline is not None,
        turns=layout.turns,
        turns_are_certain=layout.turns_are_certain,
        shows_beam=layout.shows_beam,
    )


def _frames(source: Source, geometry: Geometry) -> Iterator[Frame]:
    left = len(geometry.shows_beam)
    for frame in source.frames():
        if not left or frame.pixels[geometry.box.slices].shape[:2] != geometry.inside.shape:
            raise UnreadableClip(MISMATCH)
        left -= 1
        yield replace(frame, pixels=model_input(frame.pixels, geometry))
    if left:
        raise UnreadableClip(MISMATCH)
