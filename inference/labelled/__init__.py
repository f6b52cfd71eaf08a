"""Labelled clips, from sheets and exports, and their splits."""
