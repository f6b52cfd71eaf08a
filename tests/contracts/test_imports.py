"""What each long-lived process loads, which is most of what it holds while it is idle."""

import subprocess
import sys

import pytest

from tests.browser.server import ROOT, plain_environment

HEAVY = {"av", "cv2", "onnxruntime", "pillow_heif", "pydicom", "torch", "typst"}
PROCESSES = {
    "supervisor": ("import lusweb.cli.supervisor", HEAVY | {"django", "celery", "numpy"}),
    "worker's main process": ("import lusweb.celery", HEAVY | {"numpy", "lusweb.exams"}),
    "web server and sweeper": (
        "import lusweb.cli.processes as p; p.start_django(); import lusweb.urls, lusweb.sweeper",
        HEAVY,
    ),
}


@pytest.mark.parametrize("process", PROCESSES)
def test_a_process_loads_no_heavy_library_until_it_needs_it(process, tmp_path):
    code, unwanted = PROCESSES[process]
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"],
        env=plain_environment() | {"LUSWEB_DATA": str(tmp_path), "PYTHONPATH": str(ROOT)},
        text=True,
    ).split()
    assert "lusweb" in loaded and not unwanted.intersection(loaded)
