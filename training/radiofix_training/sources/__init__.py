"""Where surveys come from: outside formats and ray tracing."""
