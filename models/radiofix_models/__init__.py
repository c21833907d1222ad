"""The shipped bundles, with example requests and a small survey."""
