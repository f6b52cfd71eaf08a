"""Backing up, restoring and watching an install. It has no tables of its own."""
