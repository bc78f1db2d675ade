"""Whole agent runs: recall, searches, a peer, and the bill."""
