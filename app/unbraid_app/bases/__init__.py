"""The Bases tab: seeing and hearing what has been learned."""
