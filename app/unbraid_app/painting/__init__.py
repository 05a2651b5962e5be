"""Correcting a result by painting on its spectrograms."""
