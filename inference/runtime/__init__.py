"""The classifiers: their bundles, how they run, and how frames add up to a verdict."""
