"""Themed plots. All but `raster` import pyqtgraph, which is slow: import them when first shown."""
