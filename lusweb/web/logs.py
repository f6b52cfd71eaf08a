"""Logs are JSON lines, with no patient data in them."""

import json
import logging
import re
import traceback
from datetime import UTC, datetime
from typing import Any

LINK_TOKEN = re.compile(r"/(setup|join)/\S+")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": LINK_TOKEN.sub(r"/\1/...", record.getMessage()),
            **getattr(record, "fields", {}),
        }
        # An error's text may quote a row or a file, so only its kind and its place are written.
        if record.exc_info and (error := record.exc_info[1]):
            cause = f": {error.strerror}" if isinstance(error, OSError) else ""
            line["error"] = f"{type(error).__module__}.{type(error).__name__}{cause}"
            frames = traceback.extract_tb(error.__traceback__)
            line["trace"] = [f"{each.filename}:{each.lineno} {each.name}" for each in frames]
        return json.dumps(line, default=str)
