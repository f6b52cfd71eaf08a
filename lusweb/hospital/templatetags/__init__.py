"""What other subjects' templates ask about the hospital."""
