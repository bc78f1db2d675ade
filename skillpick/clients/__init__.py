"""The outside: chat and embedding endpoints."""
