"""Teaching a router with requests that a chat model writes or labels."""
