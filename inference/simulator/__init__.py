"""Simulated ultrasound with exact labels, and fake scanner screens to put it in."""
