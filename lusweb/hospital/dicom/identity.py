"""How our patients, orders and text are written in DICOM."""

import re
import uuid
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone
from pydicom import Dataset
from pydicom.uid import UID

UUID_ROOT = "2.25."  # Under it, a UUID is a UID, and needs no registration.
NAMESPACE = UUID("6f0c5b0e-3c0b-4f56-9b53-1d6c2a7e8f41")
OUR_ISSUER = "LUSWEB"
IMPLEMENTATION, IMPLEMENTATION_NAME = UID(f"{UUID_ROOT}{NAMESPACE.int}"), "LUSWEB"


def uid_of(*parts: object) -> UID:
    """The same parts always give the same UID."""
    return UID(f"{UUID_ROOT}{uuid.uuid5(NAMESPACE, ' '.join(map(str, parts))).int}")


def order_uid(order: UUID) -> UID:
    return UID(f"{UUID_ROOT}{order.int}")


def order_in(study_uid: str) -> UUID | None:
    digits = re.fullmatch(rf"{re.escape(UUID_ROOT)}([0-9]{{1,39}})", study_uid)
    return UUID(int=int(digits[1])) if digits and int(digits[1]) < 2**128 else None


def short_id(pk: UUID) -> str:
    """For an accession number and the like, which hold 16 characters."""
    return pk.hex[:16].upper()


def one_value(text: str, most_bytes: int = 64) -> str:
    """A backslash would begin a second value."""
    plain = " ".join(re.sub(r"[\\\x00-\x1f\x7f-\x9f]", " ", text).split())
    return plain.encode(errors="replace")[:most_bytes].decode(errors="ignore").rstrip()


def person_name(name: str) -> str:
    """We keep a name whole. Only a comma says which part is the family's, so that is not guessed."""
    family, _, given = re.sub(r"[\^=]", " ", name).partition(",")
    return one_value(f"{family.strip()}^{given.strip()}").rstrip("^")


def patient_id(patient: dict[str, Any]) -> str:
    """Their record number. One that would have to be altered could be another's, so ours stands in."""
    number = patient["identifier"]
    return number if number and one_value(number) == number else str(patient["id"])


def patient_tags(patient: dict[str, Any], issuer: str = "") -> Dataset:
    """`patient` is as in a signed report."""
    tags = Dataset()
    tags.SpecificCharacterSet = "ISO_IR 192"
    tags.PatientName, tags.PatientID = person_name(patient["name"]), patient_id(patient)
    if issuer := issuer if tags.PatientID == patient["identifier"] else OUR_ISSUER:
        tags.IssuerOfPatientID = one_value(issuer)
    tags.PatientBirthDate = str(patient["birth_date"] or "").replace("-", "")
    tags.PatientSex = ""
    return tags


def date_and_time(moment: datetime, zone: Any = None) -> tuple[str, str]:
    local = timezone.localtime(moment, zone)
    return f"{local:%Y%m%d}", f"{local:%H%M%S}"
