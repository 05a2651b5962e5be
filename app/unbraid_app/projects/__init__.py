"""Keeping work: project files, recovery after a crash, and saved voices."""
