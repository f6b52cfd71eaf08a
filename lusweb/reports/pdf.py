"""A report as PDF/A. Its text goes to Typst as data, never as markup."""

import json
import re
import shutil
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings

from lusweb.reading.marks import M_MODE
from lusweb.reports.key_frames import caption, key_picture
from lusweb.reports.models import Report
from lusweb.reports.next_scan import order_in_words
from lusweb.reports.printable import code_of, printable
from lusweb.reports.signed import amended_content, amendments, zone_lines
from lusweb.storage.scratch import scratch_folder

MOST_MISSING_GLYPHS = 200
TAB = "   "  # Typst gives a tab no width.


def report_pdf(report: Report) -> bytes:
    """Made afresh each time, so that no copy outlives a hold, an addendum or an erasure."""
    content = amended_content(report)
    with scratch_folder() as folder:
        shutil.copy(settings.ASSETS / "templates" / "reports" / "report.typ", folder)
        key_frames = []
        for each in report.key_frames.all():
            if picture := key_picture(each):
                (folder / f"{each.pk}.jpg").write_bytes(picture)
            key_frames.append(
                {
                    "file": picture and f"{each.pk}.jpg",
                    "caption": caption(each),
                    "is_marked": bool(each.marks),
                    "is_wide": any(mark["kind"] == M_MODE for mark in each.marks),
                }
            )
        data = content | {
            "id": str(report.pk),
            "zones": [zone | {"lines": zone_lines(zone)} for zone in content["zones"]],
            "next_scan": order_in_words(content["next_scan"]),
            "key_frames": key_frames,
            "addenda": amendments(report),
        }
        pdf = _compile(folder, printable(data, tab=TAB), int(report.created_at.timestamp()))
    # DICOM pads an odd length, and Orthanc takes the last byte for that padding even if it is not.
    return pdf if len(pdf) % 2 else pdf + b"\n"


@cache
def _fonts() -> Any:
    import typst

    return typst.Fonts()


def _compile(folder: Path, data: dict[str, Any], timestamp: int) -> bytes:
    """PDF/A makes a missing glyph an error. We then print its code, where a box would hide it."""
    import typst  # It is large, and the web process seldom needs it.

    text = json.dumps(data, ensure_ascii=False)
    for _ in range(MOST_MISSING_GLYPHS):
        (folder / "report.json").write_text(text, encoding="utf-8")
        try:
            return typst.compile(
                str(folder / "report.typ"),
                font_paths=_fonts(),
                pdf_standards="a-2b",
                timestamp=timestamp,
            )
        except typst.TypstError as error:
            quoted = re.sub(r"\\u\{(\w+)\}", lambda code: chr(int(code[1], 16)), str(error))
            missing = {letter for letter in quoted if ord(letter) > 127 and letter in text}
            if not missing:
                raise
            text = text.translate({ord(letter): code_of(letter) for letter in missing})
    raise RuntimeError("The server has no font for this report's script.")
