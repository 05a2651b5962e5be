"""The Compare tab: methods scored against true sources, and heard side by side."""
