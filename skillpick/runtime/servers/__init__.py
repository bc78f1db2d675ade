"""The MCP servers that the settings name: their files, their tools as skills, and snapshots of those."""
