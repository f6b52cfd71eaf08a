"""The names of the files that the pipeline writes. Importing this loads nothing heavy."""

CLIP = "clip.mp4"
POSTER = "poster.jpg"
TIMELINE = "frames.csv"
OUTLINES = "outlines.json"
OVERLAY = "overlay.mp4"
