"""Running `lusweb train` as a process of its own, so that torch's memory goes when it ends."""

import json
import subprocess
import sys
import tempfile

from inference.progress import Progress, Step
from lusweb.web.errors import Refused


def run_training(arguments: list[str], progress: Progress) -> None:
    """If `progress` raises, as it does for a cancelled job, the process is killed."""
    command = [sys.executable, "-m", "lusweb", "train", *arguments, "--progress=json"]
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as child:
            try:
                for line in child.stdout or ():
                    if step := json.loads(line).get("progress"):
                        progress(Step(**step))
            except BaseException:
                child.kill()
                raise
        if child.returncode:
            errors.seek(0)
            raise Refused(_cause(errors.read()))


def _cause(errors: str) -> str:
    last = errors.strip().rpartition("\n")[2]
    if last.startswith("Error: "):  # as click writes a message that is meant for the user
        return last.removeprefix("Error: ")
    return f"Training stopped: {last[:300]}"
