"""Options that several commands share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from inference.runtime.devices import check_device

FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _usable(context: click.Context, option: click.Parameter, device: str) -> str:
    check_device(device)
    return device


device_option = click.option(
    "--device",
    type=click.Choice(["cpu", "cuda"]),
    default="cpu",
    show_default=True,
    callback=_usable,
)


def expect_an_install() -> None:
    """Neither this process nor its children will then make an empty one where it is missing."""
    os.environ["LUSWEB_CREATE_DATA"] = "no"


def data_option(*, must_exist: bool) -> Callable[[Any], Any]:
    """The settings read the folder from the environment."""

    def use(context: click.Context, option: click.Parameter, folder: Path) -> None:
        if must_exist:
            expect_an_install()
        os.environ["LUSWEB_DATA"] = str(folder)

    return click.option(
        "--data",
        type=FOLDER,
        envvar="LUSWEB_DATA",
        default="lusweb-data",
        show_default=True,
        expose_value=False,
        callback=use,
    )
