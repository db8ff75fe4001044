"""Background work: the table of its kinds, working through the queue, and a handler for each kind."""
