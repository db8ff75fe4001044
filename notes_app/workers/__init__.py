"""The threads that keep working while the window or the MCP server is open."""
