"""Assembles the parts into the window, and starts it."""
