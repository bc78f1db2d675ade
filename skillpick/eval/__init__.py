"""Measuring a router on cases, gating it, and improving its catalogue."""
