"""What is open and what is chosen. It has signals, and no widgets."""
