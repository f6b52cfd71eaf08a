"""From an upload to an anonymised clip and a prediction."""
