"""radiofix beside other model servers. See `__main__.py`."""
