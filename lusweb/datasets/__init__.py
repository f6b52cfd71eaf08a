"""Data for research: exports, and the jobs that make them."""
