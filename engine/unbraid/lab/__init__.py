"""Measuring separations: metrics, test mixtures and experiments."""
