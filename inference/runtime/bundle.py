"""A bundle is a folder with a JSON card and half-precision safetensors: data, and never code."""

import hashlib
import zipfile
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from pydantic import ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load, save

from inference.arrays import Floats
from inference.errors import BadBundle
from inference.runtime.card import Card

STARTERS = Path(__file__).parent / "starters"
CARD, WEIGHTS = "card.json", "weights.safetensors"
MAX_FILE_BYTES = 100 * 2**20


@dataclass(frozen=True)
class Bundle:
    card: Card
    packed_weights: bytes

    @classmethod
    def pack(cls, card: Card, weights: dict[str, Floats]) -> "Bundle":
        halves = {name: np.ascontiguousarray(value, np.float16) for name, value in weights.items()}
        return cls(card, save(halves))

    @classmethod
    def load(cls, folder: Path, task: str | None = None) -> "Bundle":
        try:
            card = Card.model_validate_json((folder / CARD).read_bytes())
            bundle = cls(card, (folder / WEIGHTS).read_bytes())
        except OSError:
            raise BadBundle(f"{folder} is not a bundle: it needs {CARD} and {WEIGHTS}.") from None
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "the card"
            raise BadBundle(f"The bundle's {CARD} is not valid: {place}: {first['msg']}.") from None
        if task and card.task != task:
            raise BadBundle(f"{folder} holds a {card.task} model, where a {task} model is needed.")
        return bundle

    @classmethod
    def unzip(cls, path: Path, scratch: Path) -> "Bundle":
        """From a zip of a bundle's folder. Only its two files are taken, under our own names."""
        try:
            with zipfile.ZipFile(path) as archive:
                cards = [n for n in archive.namelist() if n.rpartition("/")[2] == CARD]
                prefix = min(cards, key=len).removesuffix(CARD)
                for name in (CARD, WEIGHTS):
                    if archive.getinfo(prefix + name).file_size > MAX_FILE_BYTES:
                        raise BadBundle(f"The bundle's {name} is larger than 100 MB.")
                    (scratch / name).write_bytes(archive.read(prefix + name))
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, RuntimeError):
            raise BadBundle(f"This is not a zip that holds {CARD} and {WEIGHTS}.") from None
        return cls.load(scratch)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / WEIGHTS).write_bytes(self.packed_weights)
        (folder / CARD).write_text(self.card.model_dump_json(indent=2) + "\n", encoding="utf-8")

    def weights(self) -> dict[str, Floats]:
        try:
            weights = load(self.packed_weights)
        except SafetensorError:
            raise BadBundle(f"The weights of {self.card.name} are damaged.") from None
        singles = {name: value.astype(np.float32) for name, value in weights.items()}
        if not all(np.isfinite(value).all() for value in singles.values()):
            raise BadBundle(f"Some weights of {self.card.name} are not finite numbers.")
        return singles

    @cached_property
    def version(self) -> str:
        """Changes with anything that can change an answer."""
        working = {"architecture", "preprocessing", "clip_rule", "scale"}
        working |= {"calibration", "sign_calibrations"}
        settings = self.card.model_dump_json(include=working).encode()
        return f"{self.card.name}-{hashlib.sha256(settings + self.packed_weights).hexdigest()[:8]}"
