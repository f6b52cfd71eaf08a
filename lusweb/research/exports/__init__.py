"""Frozen, pseudonymous copies of labelled clips."""
