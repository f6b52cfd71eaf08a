"""The signs that a physician records besides B-lines, and her words for them."""

from collections.abc import Mapping
from typing import Any

# What each is in a healthy lung. One that she leaves open is a limitation of the report.
NORMAL_SIGNS = {"sliding": True, "effusion": False, "consolidation": False}
# The same, with the lung point, which is looked for only where the lung does not slide.
SIGNS = NORMAL_SIGNS | {"lung_point": False}

# Each runs from the mildest to the gravest, and a zone takes the gravest of its clips.
DETAILS = {
    "effusion_size": {"trace": "Trace", "small": "Small", "moderate": "Moderate", "large": "Large"},
    "effusion_character": {
        "anechoic": "Anechoic",
        "echogenic": "Echogenic",
        "septated": "Septated",
    },
    "consolidation_size": {"subpleural": "Subpleural", "segmental": "Segmental", "lobar": "Lobar"},
    "bronchograms": {
        "none": "No bronchograms",
        "static": "Static air bronchograms",
        "dynamic": "Dynamic air bronchograms",
        "fluid": "Fluid bronchograms",
    },
}
# The details of each sign, its size first.
DETAILS_OF = {
    "effusion": ("effusion_size", "effusion_character"),
    "consolidation": ("consolidation_size", "bronchograms"),
}
MEASURED = {
    "fluid": "Fluid depth",
    "consolidation": "Consolidation",
    "pleura": "Pleural thickness",
    "other": "Distance",
}
# To measure one of these is to say that its sign is there.
SIGN_MEASURED = {"fluid": "effusion", "consolidation": "consolidation"}


def details_in_words(sign: str, findings: Mapping[str, Any]) -> list[str]:
    names = DETAILS_OF.get(sign, ())
    return [DETAILS[name][findings[name]].lower() for name in names if findings[name]]


def abnormal_in_words(findings: Mapping[str, Any]) -> list[str]:
    """Short enough for a cell of the chest map."""
    found = [
        f"{findings[size]} {sign}".strip().capitalize()
        for sign, (size, _) in DETAILS_OF.items()
        if findings[sign]
    ]
    others = {"No sliding": findings["sliding"] is False, "Lung point": findings["lung_point"]}
    return found + [words for words, is_seen in others.items() if is_seen]
