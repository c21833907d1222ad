"""Training, calibrating and exporting localisers."""
