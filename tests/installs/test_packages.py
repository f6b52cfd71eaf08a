"""A wheel, and a git URL, each installed outside the checkout."""

import json
import re
import subprocess
import sys
import sysconfig
import venv

import pytest

from tests.browser.server import ROOT, Client, Server, plain_environment, until
from tests.media import clip_bytes


def wheel(folder):
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True
    )
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize(
    "source", [wheel, lambda folder: f"git+{ROOT.as_uri()}"], ids=["wheel", "git"]
)
def test_it_runs_the_demo_and_analyses_a_clip(source, tmp_path, monkeypatch):
    if source is not wheel and not (ROOT / ".git").exists():
        pytest.skip("This is not a git checkout")
    monkeypatch.chdir(tmp_path)
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    subprocess.run(
        [
            sys.executable,
            "-m",
            "pip",
            "--python",
            python,
            "install",
            "-q",
            "--no-deps",
            source(tmp_path),
        ],
        check=True,
    )
    # Its dependencies are borrowed, which saves a minute. The checkout is not on that path.
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    place = subprocess.check_output(
        [python, "-c", "import lusweb; print(lusweb.__file__)"], text=True
    )
    assert place.startswith(str(site))

    (tmp_path / "a.mp4").write_bytes(clip_bytes())
    command = [tmp_path / "env/bin/lusweb", "analyse", "a.mp4", "--out", "out"]
    assert (
        json.loads(subprocess.check_output(command, env=plain_environment()))["b_lines"]["grade"]
        is not None
    )

    demo = Server(tmp_path, "demo", python).start()
    try:
        password = until(lambda: re.search(r"physician +password: (\S+)", demo.log.read_text()))[1]
        physician = Client(demo, "physician", password)
        until(
            lambda: any(
                each["clips_ready"] for each in physician.call("post", "worklist/", {})["exams"]
            )
        )
        assert physician.get(f"{demo.url}/static/reading/main.js").ok
    finally:
        demo.kill()
