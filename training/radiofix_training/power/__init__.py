"""Training the water-level nets."""
