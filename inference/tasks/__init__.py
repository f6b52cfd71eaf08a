"""What the models answer: one module for each task."""
