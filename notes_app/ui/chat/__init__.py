"""The open conversation, and the box where questions are typed."""
