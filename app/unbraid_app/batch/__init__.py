"""Separating many mixtures with the speakers of the open project."""
