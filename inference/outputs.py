"""The names of the files that the pipeline writes. Importing this loads nothing heavy."""

CLIP = "clip.mp4"
POSTER = "poster.jpg"
TIMELINE = "frames.csv"
OVERLAY = "overlay.mp4"
