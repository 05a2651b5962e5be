"""The one pipeline: recordings, voices, a fit to the mixture, masks, tracks."""
