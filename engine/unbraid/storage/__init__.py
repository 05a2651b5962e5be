"""Projects and saved voices, and the files that keep them."""
