"""Patients, their exams, and the clips in them."""
