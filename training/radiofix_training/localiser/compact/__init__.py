"""Members of the paper's recipes in 8-bit arithmetic, which is quicker to serve."""
