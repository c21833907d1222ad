"""The stored formats, bundle and survey, and the ONNX sessions that a bundle holds."""
