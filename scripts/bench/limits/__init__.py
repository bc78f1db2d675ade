"""Inputs at the limits of docs/limits.md, given to processes whose memory and time are capped."""
