"""The client for the model's API, and the record of what calls cost."""
