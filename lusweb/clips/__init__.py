"""From an upload to an anonymised clip: holding it, repairing it, and keeping it."""
