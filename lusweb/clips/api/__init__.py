"""Uploading, playing and repairing clips."""
