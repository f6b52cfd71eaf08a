"""The `lusweb` command. Each subcommand imports what it needs only when it runs."""

from importlib import import_module
from typing import Any

import click

from inference.errors import NEEDS_TRAINING_EXTRA, PlainError

TRAINING_PACKAGES = ("torch", "timm", "sklearn", "scipy", "optuna")
# By their modules. A process that runs for months should hold only its own.
COMMANDS = {
    "analyse": ("analyse",),
    "partition": ("partition",),
    "models": ("train", "evaluate", "tune"),
    "serve": ("demo", "serve"),
    "supervisor": ("supervise",),
    "processes": ("migrate", "web", "worker", "sweeper", "listener", "courier"),
    "admin": ("admin",),
    "upkeep": ("backup", "restore", "doctor", "sign-in-link"),
}
MODULE_OF = {name: module for module, names in COMMANDS.items() for name in names}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(MODULE_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULE_OF:
            return None
        module = import_module(f"lusweb.cli.{MODULE_OF[cmd_name]}")
        return getattr(module, cmd_name.replace("-", "_"))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PlainError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f": {error.filename}" if error.filename else ""
            raise click.ClickException(f"{error.strerror or error}{place}.") from None
        except ModuleNotFoundError as error:
            if error.name not in TRAINING_PACKAGES:
                raise
            raise click.ClickException(NEEDS_TRAINING_EXTRA) from None
        except Exception as error:
            from django.db import DatabaseError

            if not isinstance(error, DatabaseError):
                raise
            cause = str(error).partition("\n")[0]  # Later lines may quote a row.
            raise click.ClickException(
                f"The database cannot be used: {cause.rstrip('.')}. `lusweb doctor` says more."
            ) from None


@click.group(cls=_Commands)
@click.version_option(package_name="lusweb")
def main() -> None:
    """Remote review of lung ultrasound."""
