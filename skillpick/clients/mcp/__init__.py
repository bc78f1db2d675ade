"""Other people's MCP servers: their settings, and connections to them."""
