"""Look for text again, in the cleaned frames, as they are written."""

import numpy as np

from inference.anonymise.bursts import find_bursts
from inference.anonymise.ocr import TextFinder
from inference.anonymise.plan import Plan
from inference.anonymise.shapes import Box, outline_mask
from inference.anonymise.survey import SAMPLES, Survey, brightness, median
from inference.anonymise.text import Search
from inference.arrays import Picture

TEXT_LEFT = "Text may still be readable after anonymising."


class OutputCheck:
    """Give it each frame in turn.

    Cleaning only takes strokes away, so the source's survey says which frames are worth a look.
    """

    def __init__(self, finder: TextFinder, survey: Survey, plan: Plan) -> None:
        area = Box(0, 0, *survey.size) if plan.keeps_surround else plan.box
        watched = outline_mask(area.corners, *survey.size)
        self._search = Search(finder, survey.times_s, watched, plan.old_ticks + plan.new_ticks)
        self._bursts = find_bursts(survey, plan.kept)
        self._glances = [] if plan.was_searched else survey.glances
        self._sampled = set(np.linspace(0, len(survey.times_s) - 1, SAMPLES).round().tolist())
        self._samples: list[Picture] = []
        # The dear detector is asked about each pixel once.
        self._second_opinion = plan.keeps_surround or not plan.was_searched

    def add(self, index: int, pixels: Picture) -> None:
        if index in self._sampled:
            self._samples.append(pixels if len(self._sampled) == 1 else brightness(pixels))
        if index in self._glances:
            self._search.glance(index, pixels)
        if index in self._bursts:
            self._search.look_at_burst(index, pixels, self._bursts[index])

    def hold(self) -> str | None:
        """Why a person must look, if any text is left."""
        self._search.look_at_steady(median(self._samples), second_opinion=self._second_opinion)
        return TEXT_LEFT if self._search.found().covers else None
