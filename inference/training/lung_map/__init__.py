"""Training the lung map: on the simulator's exact masks, and on real clips with a yes or no."""
