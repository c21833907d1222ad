"""From channel gains to a power allocation."""
