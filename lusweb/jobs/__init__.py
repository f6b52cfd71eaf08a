"""Background work that is never lost."""
