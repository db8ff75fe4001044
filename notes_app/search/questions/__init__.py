"""Works out what a question says about time, and what kind of thing it asks for."""
