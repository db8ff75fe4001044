"""Reading everything: the background model goes through all notes that pass a filter, and quotes from them."""
