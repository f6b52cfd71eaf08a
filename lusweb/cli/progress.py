"""Showing the library's progress: as bars for a person, or as JSON lines for a program."""

import json
from typing import TYPE_CHECKING, Any

import click

from inference.progress import Progress, Step

if TYPE_CHECKING:
    from tqdm import tqdm


class Bars:
    """One bar for each stage, on standard error."""

    def __init__(self) -> None:
        self._bar: tqdm[Any] | None = None
        self._last = Step("", 0, 0)

    def __call__(self, step: Step) -> None:
        from tqdm import tqdm

        if step.stage != self._last.stage or step.done < self._last.done:
            self.close()
        if self._bar is None:
            self._bar = tqdm(desc=step.stage, total=step.total, initial=step.done, mininterval=2)
        self._bar.set_postfix_str(step.note, refresh=False)
        self._bar.update(step.done - self._bar.n)
        self._last = step

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None


def _json_line(step: Step) -> None:
    click.echo(json.dumps({"progress": step._asdict()}))


def _chosen(context: click.Context, option: click.Parameter, style: str) -> Progress:
    if style == "json":
        return _json_line
    bars = Bars()
    context.call_on_close(bars.close)
    return bars


progress_option = click.option(
    "--progress",
    type=click.Choice(["bars", "json"]),
    default="bars",
    show_default=True,
    callback=_chosen,
    help="With json, each step is a line on standard output, before the result.",
)
