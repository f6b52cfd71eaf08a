"""From a scanner's worklist to the PACS, through a real install and real programs.

`--clinic` runs the same on PostgreSQL, Redis and S3.
"""

import io
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pydicom
import pytest
from PIL import Image

from tests.browser.server import ROOT, until
from tests.hospital import dciodvfy_errors, program, scan
from tests.installs.hospital import PROGRAMS, in_own_network, joined_hospital
from tests.media import saved, screen_frames

OLD_SCANNER = {"SOPClassUID": "1.2.840.10008.5.1.4.1.1.3"}  # a retired class
MISSING = [name for name in PROGRAMS if not program(name)]


@pytest.mark.skipif(bool(MISSING), reason=f"Not installed: {MISSING}")
def test_a_due_scan_goes_from_the_scanner_to_the_pacs(tmp_path):
    command = in_own_network("tests.installs.test_hospital", tmp_path)
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-5000:]


def strangers_are_refused(hospital):
    with socket.create_connection(("127.0.0.1", hospital.ports["listener"])):  # It says nothing.
        assert (echo := hospital.scanner("echoscu")).returncode == 0, echo.stderr
    saved(scan(), hospital.folder / "strange.dcm")
    for caller in ({"title": "OTHER"}, {"key": "stranger"}, {"key": None}):
        refused = hospital.scanner("storescu", files=["strange.dcm"], **caller)
        assert refused.returncode != 0, caller
    assert "Calling AE Title Not Recognized" in hospital.scanner("echoscu", title="OTHER").stderr
    assert hospital.nurse.call("get", "inbox/")["studies"] == []


def a_due_scan_becomes_an_exam(hospital):
    patient = hospital.nurse.add_patient()
    hospital.sign(hospital.nurse.send_exam({}, patient), next_scan_in_days=0)
    (item,) = hospital.worklist()
    assert item["PatientName"] == "Quennell Marbury"
    for name, label in (("1.dcm", "R1"), ("2.dcm", "Lung")):
        tags = item | {"SeriesDescription": label} | ({} if label == "R1" else OLD_SCANNER)
        saved(scan(screen_frames()[1], **tags), hospital.folder / name)
    for _ in range(2):
        assert (
            sent := hospital.scanner("storescu", "-R", files=["1.dcm", "2.dcm"])
        ).returncode == 0, sent.stderr
    (study,) = hospital.nurse.call("get", "inbox/")["studies"]
    (unlabelled,), exam = study["instances"], study["exam"]["id"]
    filing = {"patient": patient, "zones": {unlabelled["id"]: "L1"}}
    hospital.nurse.call("post", f"inbox/{study['id']}/file/", filing)
    clips = hospital.nurse.analysed(exam, 2)
    assert [(clip["zone"], clip["state"]) for clip in clips] == [("R1", "done"), ("L1", "done")]
    return exam


def the_pacs_gets_it_once_it_is_back(hospital, report):
    assert "cannot be reached" in until(lambda: hospital.delivery(report)["reason"], pause_s=0.5)
    assert hospital.delivery(report)["state"] == "waiting"
    hospital.start_pacs()
    assert (
        "over TLS" in hospital.admin.call("post", f"{hospital.service}links/dicom/test/")["detail"]
    )
    until(
        lambda: not hospital.admin.call("get", f"{hospital.service}links/dicom/")["waiting"],
        300,
        0.5,
    )
    assert hospital.delivery(report)["state"] == "delivered"
    hospital.physician.call("post", f"reports/{report}/deliveries/", {"kind": "dicom"})
    until(lambda: hospital.delivery(report)["state"] == "delivered", pause_s=0.5)
    held = hospital.pacs("statistics").json()  # The first exam had a report, and no clip.
    assert (held["CountPatients"], held["CountStudies"], held["CountInstances"]) == (1, 2, 4)


def it_returns_what_was_signed(hospital, report):
    def fetch(path):
        return hospital.physician.get(f"{hospital.install.url}/api/reports/{report}/{path}").content

    instances = hospital.pacs("instances?expand").json()
    ids = {each["MainDicomTags"]["SOPInstanceUID"]: each["ID"] for each in instances}
    archive = zipfile.ZipFile(io.BytesIO(fetch("dicom/")))
    assert len(archive.namelist()) == 3
    for name in archive.namelist():
        ours = pydicom.dcmread(archive.open(name))
        theirs = f"instances/{ids[ours.SOPInstanceUID]}"
        (path := hospital.folder / "returned").write_bytes(hospital.pacs(f"{theirs}/file").content)
        assert pydicom.dcmread(path) == ours and dciodvfy_errors(path) == []
        if ours.Modality == "DOC":
            assert ours.EncapsulatedDocument[: ours.EncapsulatedDocumentLength] == fetch("pdf/")
            # Orthanc 1.10 takes the last byte for padding, whether it is or not.
            assert hospital.pacs(f"{theirs}/pdf").content.startswith(ours.EncapsulatedDocument[:-1])
            continue
        assert ours.NumberOfFrames == 15 and ours.FrameTime == 100
        last = Image.open(io.BytesIO(hospital.pacs(f"{theirs}/frames/14/preview").content))
        assert np.abs(np.array(last.convert("RGB"), int) - ours.pixel_array[14]).mean() < 0.5


if __name__ == "__main__":
    with joined_hospital(Path(sys.argv[1]), "--clinic" in sys.argv) as hospital:
        strangers_are_refused(hospital)
        report = hospital.sign(a_due_scan_becomes_an_exam(hospital))
        the_pacs_gets_it_once_it_is_back(hospital, report)
        it_returns_what_was_signed(hospital, report)
        log = hospital.install.log.read_text()
        assert "Marbury" not in log and '"ERROR"' not in log, log
