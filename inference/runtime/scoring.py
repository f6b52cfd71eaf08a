"""Score a stream of frames on other threads while the caller decodes and encodes."""

import logging
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, Future

import numpy as np

from inference.arrays import Picture
from inference.runtime.backbones import Shared
from inference.runtime.heads import FrameScores
from inference.runtime.preprocessing import Preprocessing
from inference.runtime.runner import Classifier

BATCHES_AHEAD = 32
LOOSE_PARTS = 32
Shrunk = dict[Preprocessing, Picture]  # one frame, as each model wants it
Digest = Callable[[FrameScores], FrameScores]
log = logging.getLogger(__name__)


class Scoring:
    """If a model fails, the frames keep flowing to the others, and its own result is None.

    A model's digest is given its scores in order, and only what that returns is kept.
    """

    def __init__(
        self,
        classifiers: Sequence[Classifier | None],
        pool: Executor,
        digests: Mapping[Classifier, Digest] | None = None,
    ) -> None:
        self._classifiers, self._pool, self._digests = classifiers, pool, digests or {}
        self._done: dict[Classifier, list[FrameScores]] = {each: [] for each in classifiers if each}
        self._batch = min((each.backbones.batch for each in self._done), default=1)
        self._waiting: list[Shrunk] = []
        self._running: deque[Future[dict[Classifier, FrameScores | Exception]]] = deque()

    def add(self, beam: Picture) -> None:
        wanted = {each.card.preprocessing for each in self._done}
        self._waiting.append({how: how.shrink(beam) for how in wanted})
        if len(self._waiting) == self._batch:
            self._advance(BATCHES_AHEAD)

    def results(self) -> list[FrameScores | None]:
        self._advance(0)
        joined = {each: FrameScores.join(parts) for each, parts in self._done.items()}
        return [joined.get(each) if each else None for each in self._classifiers]

    def _advance(self, ahead: int) -> None:
        if self._waiting:
            self._running.append(self._pool.submit(_score, list(self._done), self._waiting))
        self._waiting = []
        while len(self._running) > ahead:
            for classifier, outcome in self._running.popleft().result().items():
                if classifier in self._done:  # It may have failed on an earlier batch.
                    self._keep(classifier, outcome)

    def _keep(self, classifier: Classifier, outcome: FrameScores | Exception) -> None:
        parts, digest = self._done[classifier], self._digests.get(classifier)
        try:
            if isinstance(outcome, Exception):
                raise outcome
            parts.append(digest(outcome) if digest else outcome)
        except Exception:
            del self._done[classifier]
            log.exception("The %s model failed", classifier.card.task)
        # Many small, long-lived arrays among the freed frames cause heap fragmentation.
        if len(parts) > LOOSE_PARTS:
            parts[:] = [FrameScores.join(parts)]


def _score(
    classifiers: list[Classifier], frames: list[Shrunk]
) -> dict[Classifier, FrameScores | Exception]:
    outcomes: dict[Classifier, FrameScores | Exception] = {}
    shared: dict[Preprocessing, Shared] = defaultdict(dict)
    for each in classifiers:
        how = each.card.preprocessing
        try:
            outcomes[each] = each.score(np.stack([frame[how] for frame in frames]), shared[how])
        except Exception as error:
            outcomes[each] = error
    return outcomes
