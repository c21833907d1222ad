"""Surveys made by ray tracing, with Sionna RT."""
