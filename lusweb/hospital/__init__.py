"""Links to a hospital: its PACS, its record system and its scanners."""
