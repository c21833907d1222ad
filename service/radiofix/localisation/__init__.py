"""From CSI to a fix: features, ensemble, mixture, region, trust."""
