"""Writing tracks from the window."""
