"""Scanners and their files, and the checks that a DICOM study must pass."""

import io
import os
import shutil
import subprocess

from tests.media import dicom, quadrants

BORN = "19410309"


def program(name):
    """pynetdicom installs scripts under dcmtk's names, so the environment's own are passed over."""
    return shutil.which(name, path=f"{os.defpath}:/usr/sbin:/usr/local/bin")


def scan(frames=None, **tags):
    typed = {"PatientName": "Marbury^Quennell", "PatientBirthDate": BORN, "FrameTime": 100}
    return dicom(frames or quadrants(2), **{"StudyInstanceUID": "1.2.3"} | typed | tags)


def register(clinic, **fields):
    from lusweb.hospital.models import Device

    fields = {"name": "Ward scanner", "ae_title": "WARD", "address": "127.0.0.1"} | fields
    made = clinic.admin.call("post", f"services/{clinic.service.pk}/devices/", fields)
    return Device.objects.get(pk=made["id"])


def send(device, dataset):
    from lusweb.hospital.dicom.receiving import receive

    dataset.save_as(file := io.BytesIO(), enforce_file_format=True)
    receive(device, file)


def dciodvfy_errors(path):
    said = subprocess.run([program("dciodvfy"), path], capture_output=True, text=True).stderr
    assert "USMultiFrameImage" in said or "EncapsulatedPDF" in said, said
    return [line for line in said.splitlines() if "Error" in line]
