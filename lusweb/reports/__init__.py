"""Signing, addenda, and what they tell the nurse."""
