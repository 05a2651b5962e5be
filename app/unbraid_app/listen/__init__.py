"""The Listen tab: the mixture and its tracks on one time axis."""
