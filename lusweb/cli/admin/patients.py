"""Handing over and erasing a patient's record."""

from typing import IO, TYPE_CHECKING
from uuid import UUID

import click

from lusweb.cli.admin.group import Acting, admin, show

if TYPE_CHECKING:
    from lusweb.exams.models import Patient


def _patient(acting: Acting, pk: UUID) -> "Patient":
    if patient := acting.service.patient_set.filter(pk=pk, erased_at=None).first():
        return patient
    raise click.UsageError("This service has no patient with that id.")


@admin.command("hand-over")
@click.argument("patient", type=click.UUID)
@click.option("--out", type=click.File("wb"), required=True, help="The zip to write.")
@click.pass_obj
def hand_over(acting: Acting, patient: UUID, out: IO[bytes]) -> None:
    """Write one patient's whole record."""
    from lusweb.privacy.handover import write_handover

    write_handover(_patient(acting, patient), acting.user, out)
    show({"handed_over": patient})


@admin.command()
@click.argument("patient", type=click.UUID)
@click.option("--name", prompt="Type the patient's name to erase them for good")
@click.pass_obj
def erase(acting: Acting, patient: UUID, name: str) -> None:
    """Delete one patient's exams, clips and reports."""
    from lusweb.privacy.erasure import erase_patient

    erase_patient(_patient(acting, patient), by=acting.user, name=name)
    show({"erased": patient})
