"""Members of the paper's recipes in 8-bit arithmetic, which takes a third of the time."""
