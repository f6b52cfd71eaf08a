"""`lusweb backup`, `restore`, `doctor` and `sign-in-link`."""

import json
import os
from pathlib import Path

import click

from lusweb.cli.options import EXISTING_FOLDER, FOLDER, data_option
from lusweb.cli.processes import start_django
from lusweb.storage.data_folder import ADDRESS


@click.command()
@click.argument("folder", type=FOLDER)
@data_option(must_exist=True)
def backup(folder: Path) -> None:
    """Copy the database and the files into a new folder. The server may keep running."""
    start_django()
    from lusweb.upkeep.backup import back_up

    manifest = back_up(folder)
    click.echo(json.dumps({"backup": str(folder)} | {k: manifest[k] for k in ("files", "damaged")}))
    if manifest["damaged"]:
        raise click.ClickException(
            "The backup is made, but this install has missing or changed files."
        )


@click.command()
@click.argument("folder", type=EXISTING_FOLDER)
@data_option(must_exist=False)
def restore(folder: Path) -> None:
    """Fill a new install from a backup, whichever database and store it came from."""
    start_django()
    from lusweb.upkeep import restore

    manifest = restore.restore(folder)
    click.echo(json.dumps(manifest.model_dump(include={"made_at", "files", "damaged"})))
    from lusweb.accounts.sso.discovery import lost_secrets
    from lusweb.hospital.checks import blocked_links

    for sentence in (*blocked_links(), *lost_secrets()):
        click.echo(sentence, err=True)


@click.command()
@click.option("--quick", is_flag=True, help="Do not read every stored file.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each finding.")
@data_option(must_exist=True)
def doctor(quick: bool, as_json: bool) -> None:
    """Check the settings, the services, the models and the files. Exits 1 on a problem."""
    start_django()
    from lusweb.upkeep.doctor import PROBLEM, examine

    levels = set()
    for found in examine(with_files=not quick):
        levels.add(found.level)
        click.echo(
            json.dumps(found._asdict())
            if as_json
            else f"{found.level:<8} {found.check:<10} {found.detail}"
        )
    raise SystemExit(int(PROBLEM in levels))


@click.command("sign-in-link")
@click.argument("username", required=False)
@click.option(
    "--allow-passwords",
    is_flag=True,
    help="First stop requiring single sign-on in that user's services, as when it is down.",
)
@data_option(must_exist=True)
def sign_in_link(username: str | None, allow_passwords: bool) -> None:
    """Print the link that creates the first admin, or reset a user's sign-in and print theirs."""
    address = Path(os.environ["LUSWEB_DATA"], ADDRESS)
    if not os.environ.get("LUSWEB_URL") and address.exists():
        os.environ["LUSWEB_URL"] = address.read_text()
    start_django()
    from django.conf import settings

    from lusweb.accounts import links, people
    from lusweb.accounts.models import User
    from lusweb.accounts.sso.providers import stop_requiring
    from lusweb.accounts.sso.rules import providers_of

    if token := links.setup_token():
        click.echo(f"{settings.PUBLIC_URL}/setup/{token}/")
    elif user := User.objects.filter(username__iexact=username or "").first():
        for provider in providers_of(user) if allow_passwords else ():
            stop_requiring(provider.service, by=None)
        people.reset_sign_in(user, by=None)
        click.echo(links.new_link(user, by=None))
    else:
        raise click.UsageError("There are users already. Give the user name of one of them.")
