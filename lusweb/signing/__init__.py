"""Signing a report or an addendum, with all that follows from a signature in the same transaction."""
