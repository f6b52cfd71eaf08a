"""A patient's rights: their record, who has seen it, and its erasure."""
