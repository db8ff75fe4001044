"""The MCP server: the notes and the memory as tools for other assistants."""
