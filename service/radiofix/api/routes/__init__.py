"""The routes. Each translates: schema in, one call, JSON out."""
