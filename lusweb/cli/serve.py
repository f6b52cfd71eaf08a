"""`lusweb serve` and `lusweb demo`: the whole system from one command, with no outside service."""

import os
import socket
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from lusweb.cli.options import FOLDER, device_option, expect_an_install
from lusweb.cli.processes import check_exposure, local_url, migrate, start_django
from lusweb.cli.served_folders import note_served, was_served
from lusweb.cli.supervisor import JOB_WORKER, WEB_SERVER, Plan, Supervisor, become_supervisor
from lusweb.jobs import on_demand


def server_options(folder: str, variable: str | None) -> Callable[[Any], Any]:
    options = (
        click.option("--data", type=FOLDER, default=folder, envvar=variable, show_default=True),
        click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True),
        click.option("--host", default="127.0.0.1", show_default=True, help="The address to bind."),
    )
    return lambda command: options[0](options[1](options[2](command)))


@click.command()
@server_options("lusweb-data", "LUSWEB_DATA")
@device_option
def serve(data: Path, port: int, host: str, device: str) -> None:
    """Run the web server, the workers and the sweeper."""
    if (data / "DEMO").exists():
        raise click.ClickException(
            f"{data} belongs to the demo. Choose another folder with --data."
        )
    if was_served(data):
        expect_an_install()
    url = _prepare(data, host, port)
    note_served(data)
    from django.db import connections

    from lusweb.accounts.links import setup_token

    token = setup_token()
    notes = [f"Create the first admin at {url}/setup/{token}/"] if token else []
    connections.close_all()
    become_supervisor(_plan(host, port, url, notes, device))


@click.command()
@server_options("lusweb-demo", None)
def demo(data: Path, port: int, host: str) -> None:
    """The same, with fictional patients and a login for each role."""
    if data.exists() and any(data.iterdir()) and not (data / "DEMO").exists():
        raise click.ClickException(
            f"{data} is not the demo's folder. Choose a new one with --data."
        )
    # The demo must never reach a real install's database, queue or mail.
    for name in [
        name for name in os.environ if name.startswith("LUSWEB_") and name != "LUSWEB_URL"
    ]:
        del os.environ[name]
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    (data / "DEMO").touch()
    url = _prepare(data, host, port)
    from lusweb.demo import add_demo_exams, reset_logins

    logins = [f"  {user:<10} password: {password}" for user, password in reset_logins().items()]
    threading.Thread(target=add_demo_exams, daemon=True).start()
    Supervisor(_plan(host, port, url, ["Sign in as:", *logins])).run()


def _prepare(data: Path, host: str, port: int) -> str:
    _check_free(host, port)
    os.environ["LUSWEB_DATA"] = str(data.resolve())
    os.environ["LUSWEB_URL"] = os.environ.get("LUSWEB_URL") or local_url(host, port)
    start_django()
    check_exposure(host)
    from django.conf import settings

    if settings.DICOM_PORT:
        from lusweb.hospital.dicom.tls import check_listener_settings

        check_listener_settings()
        _check_free(settings.DICOM_HOST, settings.DICOM_PORT)
    if not settings.REDIS_URL:
        os.environ[on_demand.VARIABLE] = "yes"
    click.get_current_context().invoke(migrate)
    return settings.PUBLIC_URL


def _check_free(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {host}:{port}: {error.strerror}.") from None


def _plan(host: str, port: int, url: str, notes: list[str], device: str = "cpu") -> Plan:
    from django.conf import settings

    commands = {
        WEB_SERVER: ["web", f"--host={host}", f"--port={port}"],
        "clip worker": ["worker", f"--device={device}"],
        JOB_WORKER: ["worker", "--queue=jobs"],
        "sweeper": ["sweeper"],
    }
    if settings.DICOM_PORT:
        commands["DICOM listener"] = ["listener"]
    greeting = "\n".join([f"lusweb is at {url}/", *notes, "Stop it with Ctrl+C."])
    return Plan(
        commands, host, port, str(settings.DATA), settings.DATA_FOLDER.holds_database, greeting
    )
