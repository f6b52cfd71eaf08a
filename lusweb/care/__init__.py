"""The nurse's day, and a patient's course as the team sees it."""
