"""Where a clip's beam is, which way up it is, and which frames show it."""

from dataclasses import dataclass

import numpy as np

from inference.anonymise.beam import fit_beam
from inference.anonymise.echoes import Echoes, find_echoes
from inference.anonymise.survey import Survey
from inference.arrays import Floats, Mask
from inference.readers import Source


@dataclass(frozen=True)
class Layout:
    outline: Floats | None  # round the beam at every depth; None if no single beam is certain
    survey: Survey  # of the longest stretch that shows the beam at one depth
    echoes: Echoes | None  # in that stretch
    shows_beam: Mask  # for each frame of the clip
    turns: int = 0  # the quarter turns anticlockwise that bring the probe to the top
    depth_changes: bool = False  # if so, the clip has no single scale


def find_layout(survey: Survey, source: Source, drawn: Floats | None = None) -> Layout:
    """`drawn` is a person's outline, which stands in place of ours."""
    echoes, outline = find_echoes(survey), drawn
    if drawn is None and echoes and not source.several_panels:
        outline = fit_beam(echoes)
    return Layout(outline, survey, echoes, np.ones(len(survey.times_s), bool))
