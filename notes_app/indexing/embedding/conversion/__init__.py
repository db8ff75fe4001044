"""Converts a sentence-transformers model to ONNX. Only this package knows PyTorch, and the bundle leaves it out."""
