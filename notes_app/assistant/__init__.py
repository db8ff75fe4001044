"""The turn loop and everything that talks to the model."""
