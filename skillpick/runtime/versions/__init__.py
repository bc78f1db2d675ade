"""Versions of a skill: which one serves a call, which changes break callers, and drift from what is deployed."""
