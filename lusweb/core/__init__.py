"""Plumbing that every app uses."""
