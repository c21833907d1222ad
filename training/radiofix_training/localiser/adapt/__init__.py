"""Bringing a robust bundle up to date from a small new survey."""
