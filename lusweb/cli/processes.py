"""The parts of a running install, one process each. `lusweb serve` starts them all."""

import os
import warnings
from contextlib import suppress

import click

from lusweb.cli.options import data_option, device_option, expect_an_install
from lusweb.jobs.children import end_with_parent
from lusweb.storage.data_folder import ADDRESS

supervised = click.option(
    "--supervised",
    is_flag=True,
    hidden=True,
    expose_value=False,
    callback=lambda context, option, value: end_with_parent() if value else None,
)


def _use_our_settings() -> None:
    os.umask(0o077)
    os.environ["DJANGO_SETTINGS_MODULE"] = "lusweb.settings"


def start_django() -> None:
    import django

    _use_our_settings()
    django.setup()


def local_url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def check_exposure(host: str) -> None:
    from django.conf import settings

    is_local = host in ("localhost", "::1") or host.startswith("127.")
    if not (is_local or settings.IS_HTTPS or settings.IS_DEMO):
        raise click.ClickException(
            f"Listening on {host} with no HTTPS would send patients' data over the network unencrypted. "
            "Put a TLS proxy in front, and set LUSWEB_URL to its https address."
        )


@click.command()
@data_option(must_exist=False)
def migrate() -> None:
    """Bring the database up to date, and create the stores."""
    start_django()
    from django.conf import settings
    from django.core.management import call_command

    from lusweb.storage import files

    if settings.DATA_FOLDER.is_new:
        click.echo(f"Making a new, empty install in {settings.DATA}.", err=True)
    for alias in files.STORES:
        files.store(alias).prepare()
    call_command("migrate", verbosity=0, skip_checks=True)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, show_default=True)
@supervised
def web(host: str, port: int) -> None:
    """Serve the pages, the API and the sockets."""
    import uvicorn

    expect_an_install()
    start_django()
    check_exposure(host)
    from django.conf import settings

    if not 0 < port < 2**16:
        raise click.BadParameter("It must be from 1 to 65535.", param_hint="--port")
    if not os.environ.get("LUSWEB_URL"):
        settings.PUBLIC_URL = local_url(host, port)
    with suppress(OSError):  # It must start on a full disk too.
        (settings.DATA / ADDRESS).write_text(settings.PUBLIC_URL)
    uvicorn.run(
        "lusweb.asgi:application",
        host=host,
        port=port,
        log_config=None,
        server_header=False,
        log_level="warning",
        access_log=False,
        lifespan="off",
        timeout_keep_alive=130,  # Longer than a proxy's, or a request could meet a closing connection.
        ws_max_size=1024,
        ws_per_message_deflate=False,  # The messages are tiny.
        timeout_graceful_shutdown=2,
    )


@click.command()
@click.option("--queue", type=click.Choice(["clips", "jobs"]), default="clips", show_default=True)
@device_option
@click.option("--threads", type=click.IntRange(0), default=0, help="[default: every core, up to 8]")
@supervised
def worker(queue: str, device: str, threads: int) -> None:
    """Analyse clips, or run admins' long jobs at a lower priority."""
    options = {"QUEUE": queue, "DEVICE": device, "THREADS": str(threads)}
    os.environ.update({f"LUSWEB_WORKER_{name}": value for name, value in options.items()})
    # Celery's warning is about pickle, which we do not accept.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    # A training job's threads would spin while they wait for one that a clip has pushed aside.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if queue == "clips":  # With a heap for each thread, glibc could not give their memory back.
        os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    os.nice(18 if queue == "jobs" else 10)  # On a shared machine, pages come first.
    expect_an_install()
    _use_our_settings()
    from lusweb.celery import app

    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
    app.worker_main(["--quiet", "worker", f"--queues={queue}", "--concurrency=1", *quiet])


@click.command()
@supervised
def listener() -> None:
    """Give scanners their worklist and take their clips, by DICOM on LUSWEB_DICOM_PORT."""
    os.nice(5)
    expect_an_install()
    start_django()
    from lusweb.hospital.dicom.listener import listen_for_ever

    listen_for_ever()


@click.command(hidden=True)
@click.argument("queue")
@supervised
def courier(queue: str) -> None:
    """Send what waits in one outgoing queue, and end. The sweeper starts it."""
    start_django()
    from lusweb.courier import work_until_idle

    work_until_idle(queue)


@click.command()
@supervised
def sweeper() -> None:
    """Requeue lost work, escalate urgent findings, and delete what has expired."""
    os.nice(10)
    expect_an_install()
    start_django()
    from lusweb.sweeper import sweep_for_ever

    sweep_for_ever()
