"""A report as PDF/A. Its text goes to Typst as data, never as markup."""

import hashlib
import io
import json
import re
import shutil
from functools import cache
from pathlib import Path
from typing import Any

import typst
from django.conf import settings
from django.utils import timezone

from lusweb.core import files
from lusweb.core.scratch import scratch_folder
from lusweb.reviews.models import Report

MOST_MISSING_GLYPHS = 200


def stored_pdf(report: Report) -> str:
    """The PDF's name in storage. It is made once, and again only after an addendum or a hold."""
    key_frames = list(report.key_frames.filter(withheld=False).select_related("clip"))
    addenda = list(report.addenda.all())
    edition = hashlib.sha256(repr([row.pk for row in (*key_frames, *addenda)]).encode()).hexdigest()
    name = f"{report.folder}/{edition[:16]}.pdf"
    if files.store().exists(name):
        return name
    data = report.content | {
        "id": str(report.pk),
        "key_frames": [
            {"file": f"{each.pk}.jpg", "zone": each.clip.zone, "frame": each.frame + 1}
            for each in key_frames
        ],
        "addenda": [
            {
                "author": each.author_name,
                "at": timezone.localtime(each.created_at).isoformat(timespec="seconds"),
                "text": each.text,
                "entered_in_error": each.entered_in_error,
            }
            for each in addenda
        ],
    }
    with scratch_folder() as folder:
        shutil.copy(settings.ASSETS / "templates" / "reviews" / "report.typ", folder)
        for each in key_frames:
            (folder / f"{each.pk}.jpg").write_bytes(files.read(each.name))
        files.store().write(
            name, io.BytesIO(_compile(folder, data, int(report.created_at.timestamp())))
        )
    return name


def delete_pdfs(report: Report) -> None:
    for name, _ in list(files.store().walk(report.folder)):
        if name.endswith(".pdf"):
            files.store().remove(name)


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts()


def _compile(folder: Path, data: dict[str, Any], timestamp: int) -> bytes:
    """PDF/A makes a missing glyph an error. We then print its code, where a box would hide it."""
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
            text = text.translate({ord(letter): f"[U+{ord(letter):04X}]" for letter in missing})
    raise RuntimeError("The server has no font for this report's script.")
