"""The served catalogue: one history of accepted changes, from files, the API, commands and feedback."""
