"""Files and rows: keeping them whole, and in step with each other."""
