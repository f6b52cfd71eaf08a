"""The idle memory of `lusweb serve`, all its processes together: fresh, and again after work."""

import tempfile
import time
from pathlib import Path

from benchmarks.inputs import screen_clip, small_clips
from benchmarks.installs import running
from tests.browser.server import Client, until
from tests.installs.faults import children


def family(pid):
    return [pid, *(each for child in children(pid, ".") for each in family(child))]


def megabytes(pid):
    """RSS counts a shared library in every process that maps it, and PSS divides it among them."""
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()[1:]
    sizes = {name: int(kib) * 1024 / 1e6 for name, kib, _ in map(str.split, lines)}
    return sizes["Rss:"], sizes["Pss:"]


def name_of(pid):
    words = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
    return words[3] if words[1] == "-m" else "pool" if "spawn" in words[2] else "tracker"


def is_idle(pid):
    """No process is running or waits to, and none grows, for three seconds."""
    seen = []
    for _ in range(6):
        stats = [Path(f"/proc/{each}/stat").read_text().split() for each in family(pid)]
        seen.append(sum(int(each[23]) for each in stats))  # pages
        if any(each[2] == "R" for each in stats) or abs(seen[-1] - seen[0]) > 250:
            return False
        time.sleep(0.5)
    return True


def report(when, pid):
    until(lambda: is_idle(pid))
    parts = [(name_of(each), *megabytes(each)) for each in family(pid)]
    rss, pss = (sum(part[column] for part in parts) for column in (1, 2))
    each = ", ".join(f"{name} {size:.0f}" for name, size, _ in parts)
    print(f"{when}: RSS {rss:.0f} MB, PSS {pss:.0f} MB ({each})", flush=True)


def main():
    with tempfile.TemporaryDirectory() as name, running() as install:
        nurse, physician = Client(install, "nurse-0"), Client(install, "physician-0")
        report("Fresh", pid := install.process.pid)
        exam = nurse.send_exam({"R1": small_clips(Path(name))[0].read_bytes()})
        report("After a small clip", pid)
        large = screen_clip(Path(name, "large.mp4"), (1280, 720), 100)
        nurse.send_exam({"R1": large.read_bytes()})
        report("After a 720p clip", pid)
        found = physician.call("get", f"exams/{exam}/")
        physician.call("post", f"clips/{found['clips'][0]['id']}/answers/", {"grade": 1})
        text = {"impression": "B-lines.", "plan": "Rest.", "revision": found["exam"]["revision"]}
        signed = physician.call("post", f"exams/{exam}/sign/", text)
        physician.get(f"{install.url}/api/reports/{signed['id']}/pdf/").raise_for_status()
        report("After a report's PDF", pid)


if __name__ == "__main__":
    main()
