"""Choosing a method and its settings, and running it."""
