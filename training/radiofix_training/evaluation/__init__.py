"""Scoring a localiser on a survey."""
