"""Read-all: the background model goes through all notes that pass the filters, and quotes from them."""
