"""Files that go with a question: reading them in, sending them, and reading them again."""
