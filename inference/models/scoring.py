"""Score a stream of frames on other threads while the caller decodes and encodes."""

import logging
from collections import deque
from concurrent.futures import Executor, Future

import numpy as np

from inference.arrays import Picture
from inference.models.heads import FrameScores
from inference.models.preprocessing import Preprocessing
from inference.models.runner import Classifier

BATCHES_AHEAD = 64
log = logging.getLogger(__name__)


class Scoring:
    """If the model fails, the frames keep flowing and the result is None."""

    def __init__(self, classifier: Classifier | None, pool: Executor) -> None:
        self.classifier, self._pool = classifier, pool
        self._waiting: list[Picture] = []
        self._running: deque[Future[FrameScores]] = deque()
        self._done: list[FrameScores] = []

    def add(self, shrunk: Picture) -> None:
        self._waiting.append(shrunk)
        if self.classifier and len(self._waiting) == self.classifier.backbones.batch:
            self._advance(BATCHES_AHEAD)

    def result(self) -> FrameScores | None:
        self._advance(0)
        return FrameScores.join(self._done) if self.classifier else None

    def _advance(self, ahead: int) -> None:
        if self.classifier and self._waiting:
            self._running.append(self._pool.submit(self.classifier.score, np.stack(self._waiting)))
        self._waiting = []
        while self.classifier and len(self._running) > ahead:
            try:
                self._done.append(self._running.popleft().result())
            except Exception:
                log.exception("The %s model failed", self.classifier.card.task)
                self.classifier = None


def add_to_all(scorings: list[Scoring], beam: Picture) -> None:
    """Models that want the same picture share the shrinking of it."""
    shrunk: dict[Preprocessing, Picture] = {}
    for scoring in scorings:
        if scoring.classifier:
            if (wanted := scoring.classifier.card.preprocessing) not in shrunk:
                shrunk[wanted] = wanted.shrink(beam)
            scoring.add(shrunk[wanted])
