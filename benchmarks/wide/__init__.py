"""Every feature through every interface, beside the least that its job could cost."""
