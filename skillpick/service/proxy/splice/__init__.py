"""Joining the answers of several calls to the upstream into one, in which no search shows."""
