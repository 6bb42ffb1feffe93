"""A model as ONNX, for systems without scanloom."""
