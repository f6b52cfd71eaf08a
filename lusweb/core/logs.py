"""Keep patient data out of the logs."""

import logging
import re
import traceback
from typing import Any


class WithoutValues(logging.Formatter):
    """An error's text may quote a row or a file, so only its kind and its place are written."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return re.sub(r"/(setup|join|key)/\S+", r"/\1/...", super().format(record))

    def formatException(self, ei: Any) -> str:
        kind, error, trace = ei
        cause = f": {error.strerror}" if isinstance(error, OSError) else ""
        return "".join(traceback.format_tb(trace)) + f"{kind.__module__}.{kind.__name__}{cause}"
