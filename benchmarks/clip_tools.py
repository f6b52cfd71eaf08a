"""M-mode and the repair page's frames, through a real server, beside merely decoding the clip."""

import io
import itertools
import tempfile
from pathlib import Path

import av
from pydicom.uid import RLELossless

from benchmarks.inputs import pictures_of, screen_clip, small_clips
from benchmarks.installs import running
from benchmarks.timing import seconds
from tests.browser.server import Client
from tests.media import dicom, saved

EARLY, REPEATS = 10, 3


def decoding_s(video, frames):
    def decode():
        with av.open(io.BytesIO(video)) as container:
            container.streams.video[0].codec_context.thread_count = 1
            for _ in itertools.islice(container.decode(video=0), frames):
                pass

    return seconds(decode, 1)


def m_mode(physician, clip):
    facts, address = clip["facts"], f"clips/{clip['id']}"
    left, top, right, bottom = facts["heatmap_box"]
    ray = {"start": [(left + right) // 2, top], "end": [(left + right) // 2, bottom - 1]}
    line = ray | {"frame": facts["frames"] - 1}
    strip = physician.call("post", f"{address}/m-mode/", line)
    frames = round(facts["frames"] * (strip["to_s"] - strip["from_s"]) / facts["duration_s"])
    taken_s = seconds(lambda: physician.call("post", f"{address}/m-mode/", line), REPEATS)
    floor_s = decoding_s(physician.get(f"{physician.url}/api/{address}/video/").content, frames)
    print(f"  M-mode: {taken_s:.3f} s, {taken_s / floor_s:.1f}x decoding its {frames} frames")


def original_frames(physician, clip):
    def fetching_s(frame):
        address = f"{physician.url}/api/clips/{clip['id']}/original/{frame}/"
        return seconds(lambda: physician.get(address).raise_for_status(), REPEATS)

    last = clip["facts"]["frames"] - 1
    early_s, late_s = fetching_s(EARLY), fetching_s(last)
    print(
        f"  Repair page: frame {last + 1} in {late_s:.3f} s,"
        f" {late_s / early_s:.1f}x frame {EARLY + 1} ({early_s:.3f} s)"
    )


def inputs(folder):
    small = small_clips(folder)[0]
    (cine := dicom(pictures_of(small), FrameTime=40)).compress(RLELossless)
    return {
        "A small clip": small,
        "The same as a DICOM cine": saved(cine, folder / "small.dcm"),
        "20 s of 720p, with key frames up to 250 apart": screen_clip(
            folder / "long.mp4", (1280, 720), 600
        ),
    }


def main():
    with tempfile.TemporaryDirectory() as name, running() as server:
        nurse, physician = Client(server, "nurse-0"), Client(server, "physician-0")
        for label, path in inputs(Path(name)).items():
            (clip,) = physician.analysed(nurse.send_exam({"R1": path.read_bytes()}), 1)
            print(label)
            m_mode(physician, clip)
            original_frames(physician, clip)


if __name__ == "__main__":
    main()
