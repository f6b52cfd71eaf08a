"""The worklist, claims, and physicians' answers and drafts."""
