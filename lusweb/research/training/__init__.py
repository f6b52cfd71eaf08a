"""Training, comparing and activating a service's own models."""
