"""The `lusweb` command. Each subcommand imports what it needs only when it runs."""

from typing import Any

import click

from inference.errors import NEEDS_TRAINING_EXTRA, PlainError
from lusweb.cli.admin import admin
from lusweb.cli.analyse import analyse
from lusweb.cli.models import evaluate, train, tune
from lusweb.cli.partition import partition
from lusweb.cli.processes import courier, listener, migrate, sweeper, web, worker
from lusweb.cli.serve import demo, serve
from lusweb.cli.upkeep import backup, doctor, restore, sign_in_link

TRAINING_PACKAGES = ("torch", "timm", "sklearn", "scipy", "optuna")
FOR_FILES_AND_MODELS = (analyse, partition, train, evaluate, tune)
FOR_RUNNING = (demo, serve, migrate, web, worker, sweeper, listener, courier)
FOR_UPKEEP = (admin, backup, restore, doctor, sign_in_link)


class _Commands(click.Group):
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


@click.group(cls=_Commands, commands=[*FOR_FILES_AND_MODELS, *FOR_RUNNING, *FOR_UPKEEP])
@click.version_option(package_name="lusweb")
def main() -> None:
    """Remote review of lung ultrasound."""
