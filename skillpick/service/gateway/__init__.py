"""The MCP gateway: many servers and the catalogue, behind a few tools."""
