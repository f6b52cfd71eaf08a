"""Telling open pages that an exam has changed."""
