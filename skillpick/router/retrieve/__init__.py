"""Hybrid retrieval: indexing the skills, scoring them for a query, and putting them in order."""
