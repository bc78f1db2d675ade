"""Evaluations and verdicts as files. Whatever a request holds, it stays text in them."""
