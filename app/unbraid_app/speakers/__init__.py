"""The side panel: speakers and results."""
