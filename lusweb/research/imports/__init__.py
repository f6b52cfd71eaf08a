"""Bringing in an archive of clips, or a list of patients. A preview changes nothing."""
