"""The link to a PACS, as `kinds.py` describes a kind."""

import ssl
from typing import Any

from rest_framework import serializers

from inference.errors import PlainError
from lusweb.exams.models import Clip
from lusweb.hospital.deliveries import clips_of, note_in_pacs
from lusweb.hospital.dicom import pacs
from lusweb.hospital.dicom.fields import MOST_PEM, AeTitle, Certificates
from lusweb.hospital.dicom.study import CINE, DOCUMENT, Study
from lusweb.hospital.dicom.tls import client_context
from lusweb.jobs.hosts import check_host
from lusweb.jobs.leases import Progress
from lusweb.reports.models import Report
from lusweb.storage.scratch import scratch_folder


class Settings(serializers.Serializer):
    host = serializers.RegexField(
        r"^([A-Za-z0-9._-]+|[0-9A-Fa-f]*(:[0-9A-Fa-f.]*){2,})$",
        max_length=253,
        error_messages={"invalid": "Give a host's name or its IP address, with no port."},
    )
    port = serializers.IntegerField(min_value=1, max_value=65535)
    ae_title = AeTitle()
    issuer = serializers.CharField(max_length=64, allow_blank=True, default="")
    tls = serializers.BooleanField(default=True)
    authority = Certificates()
    certificate = Certificates()
    key = serializers.CharField(
        max_length=MOST_PEM, allow_blank=True, required=False, write_only=True
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if bool(attrs["certificate"]) != bool(attrs.get("key")):
            raise serializers.ValidationError("Give our certificate and its key, or neither.")
        try:
            client_context(attrs)
        except ssl.SSLError:
            raise serializers.ValidationError(
                "That key is not the certificate's own, in PEM and with no passphrase."
            ) from None
        return attrs


def check_address(values: dict[str, Any]) -> None:
    check_host(values["host"], values["port"])


def test(values: dict[str, Any]) -> str:
    with pacs.associated(values) as association:
        pacs.echo(association)
        syntaxes = pacs.accepted_syntaxes(association)
    how = "over TLS" if values["tls"] else "with no encryption"
    packed = "as JPEG" if any(each.is_compressed for each in syntaxes.values()) else "uncompressed"
    return f"{values['ae_title']} answers {how}. It takes reports, and clips {packed}."


def send(values: dict[str, Any], report: Report, progress: Progress) -> list[Clip]:
    """The files are made between two associations, as a PACS would not wait for them in one."""
    with pacs.associated(values) as association:
        syntaxes = pacs.accepted_syntaxes(association)
    study, sent, refusals = Study(report, values["issuer"]), [], []
    with scratch_folder() as folder:
        cines = study.write_cines(folder, syntaxes[CINE], progress)
        with pacs.associated(values, syntaxes) as association:
            for written in study.leaving(folder, cines, syntaxes[DOCUMENT]):
                progress("sending")
                if refusal := pacs.store(association, written.path):
                    what = f"a clip of {written.clip.zone}" if written.clip else "the report"
                    refusals.append(f"{what} ({refusal})")
                elif written.clip:
                    note_in_pacs(report, written.clip)
                    sent.append(written.clip.pk)
    if refusals:
        raise PlainError(f"The PACS refused {', '.join(refusals)}.")
    return list(clips_of(report).exclude(pk__in=sent))
