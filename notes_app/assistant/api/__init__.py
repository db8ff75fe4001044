"""The way to the model, and what it costs."""
