"""The radio channel: rays to CSI, and what a receiver does to it."""
