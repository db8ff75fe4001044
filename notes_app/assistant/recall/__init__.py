"""Chooses what goes to the model with a question. gather.py puts the parts together."""
