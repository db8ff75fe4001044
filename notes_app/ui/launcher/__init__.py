"""The launcher: notes, memories, conversations and commands, found as they are typed."""
