"""DICOM in and out over TLS, through a real install: dcmtk sends, and Orthanc receives."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import click

from benchmarks.inputs import pictures_of, screen_clip
from benchmarks.installs import clinic_option
from tests.browser.server import until
from tests.hospital import scan
from tests.installs.hospital import in_own_network, joined_hospital
from tests.media import saved

SIZES = {"small": ((640, 480), 100), "large": ((1280, 720), 300)}


def timed(work):
    started = time.perf_counter()
    result = work()
    return result, time.perf_counter() - started


def plain_copy(path):
    with (path.parent / "copy").open("wb") as copy:
        copy.write(path.read_bytes())
        os.fsync(copy.fileno())


def one_clip(hospital, name, size, frames):
    video = screen_clip(hospital.folder / f"{name}.mp4", size, frames)
    path = saved(scan(pictures_of(video), FrameTime=33), hospital.folder / f"{name}.dcm")
    sent, in_s = timed(lambda: hospital.scanner("storescu", files=[path]))
    sent.check_returncode()
    _, copy_s = timed(lambda: plain_copy(path))
    print(f"{name}: {frames} frames of {size[0]}x{size[1]}, {path.stat().st_size / 1e6:.0f} MB")
    print(
        f"  In, until confirmed: {in_s:.1f} s; a flushed copy of the file: {copy_s:.2f} s, "
        f"{in_s / copy_s:.1f}x"
    )

    exam = hospital.nurse.send_exam({})
    hospital.nurse.call(
        "post", f"exams/{exam}/clips/", data={"zone": "R1"}, files={"file": video.read_bytes()}
    )
    until(
        lambda: hospital.nurse.call("get", f"exams/{exam}/")["clips"][0]["state"] == "done", 900, 1
    )
    report = hospital.sign(exam)
    _, out_s = timed(
        lambda: until(lambda: hospital.delivery(report)["state"] == "delivered", 600, 0.25)
    )
    url = f"{hospital.install.url}/api/reports/{report}/dicom/"
    archive, zip_s = timed(lambda: hospital.physician.get(url).content)
    assert not hospital.physician.call("get", f"reports/{report}/deliveries/")["withheld"]
    _, decode_s = timed(lambda: pictures_of(video))
    print(f"  Out, from signing until delivered: {out_s:.1f} s, {out_s / zip_s:.1f}x the zip")
    print(
        f"  The zip, {len(archive) / 1e6:.1f} MB: {zip_s:.1f} s; decoding the clip: "
        f"{decode_s:.1f} s, {zip_s / decode_s:.1f}x"
    )


@click.command()
@clinic_option
@click.option("--isolated", is_flag=True, hidden=True)
def main(clinic, isolated):
    if not isolated:
        options = ["--isolated", *["--clinic"] * clinic]
        raise SystemExit(subprocess.call(in_own_network("benchmarks.dicom", *options)))
    with tempfile.TemporaryDirectory() as name, joined_hospital(Path(name), clinic) as hospital:
        hospital.start_pacs()
        for label, (size, frames) in SIZES.items():
            one_clip(hospital, label, size, frames)


if __name__ == "__main__":
    main()
