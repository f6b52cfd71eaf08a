"""For each reason to abstain, what the nurse can do about it."""

from inference.runtime.subjects import NO_CONTACT, NOT_LUNG

# These leave the picture as good as ever, so the lung map may still flag what it sees.
STILL_SHOWS_LUNG = ("colour", "frozen", "too_short")
ADVICE = {
    "layout": (
        "This is not a single ultrasound picture. Send the scanner's own export of one B-mode"
        " panel, and not a photograph or film of its screen."
    ),
    "orientation": (
        "The picture seems to be sideways or upside down. Scan again with the skin at the top."
    ),
    "colour": "Colour Doppler is on. Switch it off and scan again.",
    NO_CONTACT: "The probe does not seem to touch the skin. Add gel, press gently and scan again.",
    "too_dark": "The picture is too dark. Turn the gain up and scan again.",
    "too_bright": "The picture is too bright. Turn the gain down and scan again.",
    NOT_LUNG: (
        "This does not look like lung, but solid lung and fluid can look so too. Keep it, and add"
        " a clip with the bright pleural line between two ribs."
    ),
    "frozen": "The picture does not move. Unfreeze the scanner and record again.",
    "too_short": "The clip is under a second long. Record at least one whole breath.",
}
