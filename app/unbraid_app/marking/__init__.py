"""Marks: stretches of the mixture in which one speaker is alone, and label files."""
