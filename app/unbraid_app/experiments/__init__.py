"""The dialog that reruns the papers' experiments."""
