"""What the model may call, in the chat and over MCP."""
