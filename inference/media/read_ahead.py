"""Run a step of a stream on a thread of its own. FFmpeg and OpenCV release the GIL."""

import queue
import threading
from collections.abc import Generator, Iterable
from typing import TypeVar

T = TypeVar("T")
AHEAD = 4


def ahead(items: Iterable[T]) -> Generator[T, None, None]:
    """The same items, made a few before they are asked for. Close it if you leave it unfinished,
    since until then its thread may be reading the file."""
    ready: queue.Queue[tuple[T] | BaseException | None] = queue.Queue(AHEAD)
    unwanted = threading.Event()

    def make() -> None:
        end = None
        try:
            for item in items:
                ready.put((item,))
                if unwanted.is_set():
                    break
        except BaseException as error:
            end = error
        ready.put(end)

    (thread := threading.Thread(target=make, daemon=True)).start()
    try:
        while isinstance(found := ready.get(), tuple):
            yield found[0]
        if found:
            raise found
    finally:
        unwanted.set()
        while not ready.empty():  # That leaves room for the one item that may still come.
            ready.get()
        thread.join()
