"""What a picture can show."""

# What the view network's gate tells apart, in the order of its outputs.
LUNG, NOT_LUNG, NO_CONTACT = SUBJECTS = ("lung", "not_lung", "no_contact")
