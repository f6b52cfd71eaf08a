"""Timed rounds of labelling."""
