"""The files of an archive, whether it is a folder or a zip."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from inference.errors import UnreadableClip
from inference.labelled.file_names import is_hidden, names_in
from inference.media.readers import refusals
from inference.media.readers.source import MAX_BYTES
from lusweb.storage.scratch import scratch_folder
from lusweb.web.errors import Refused

MOST_FILES = 200_000
SHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
NOT_CLIPS = (*SHEETS, ".txt", ".md", ".json", ".pdf", ".db", ".ini", "license", "dicomdir")
LABEL_SHEET = re.compile(r"(?i)(?:^|/)(?!~\$)[^/]*labels?\.(?:csv|tsv|txt|xlsx)$")


class ArchiveFiles:
    def __init__(self, path: Path) -> None:
        self._path, self._zip = path, None
        if path.is_dir():
            self.names = names_in(path)
        else:
            try:
                self._zip = zipfile.ZipFile(path)
            except zipfile.BadZipFile:
                raise Refused("The archive is not a zip, or is cut off.") from None
            self._entries = {
                each.filename.replace("\\", "/"): each
                for each in self._zip.infolist()
                if not each.is_dir()
            }
            self.names = sorted(name for name in self._entries if not is_hidden(name))
        if len(self.names) > MOST_FILES:
            raise Refused(f"An archive may hold {MOST_FILES:,} files. Split it.")
        self.clips = [name for name in self.names if not name.lower().endswith(NOT_CLIPS)]
        self.label_sheets = [name for name in self.names if LABEL_SHEET.search(name)]
        self.folder_name = path.name if path.is_dir() else ""

    @contextmanager
    def on_disk(self, name: str) -> Iterator[Path]:
        """A zip's entry is unpacked under a name of ours, so its own cannot lead anywhere."""
        if self._zip is None:
            yield self._path / name
            return
        if self._entries[name].file_size > MAX_BYTES:
            raise UnreadableClip(refusals.TOO_BIG)
        with scratch_folder() as folder:
            try:
                with (
                    self._zip.open(self._entries[name]) as packed,
                    (folder / "file").open("wb") as file,
                ):
                    shutil.copyfileobj(packed, file)
            except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
                raise UnreadableClip(
                    "It cannot be unpacked: it is damaged, or has a password."
                ) from None
            yield folder / "file"
