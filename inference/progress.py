"""How long work says how far it has come. The caller decides how that is shown."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Step(NamedTuple):
    stage: str
    done: int
    total: int
    note: str = ""


Progress = Callable[[Step], None]


def quietly(step: Step) -> None:
    """For a caller that shows no progress."""


def counted(items: Iterable[T], stage: str, total: int, progress: Progress) -> Iterator[T]:
    progress(Step(stage, 0, total))
    for done, item in enumerate(items, 1):
        yield item
        progress(Step(stage, done, total))
