"""Encoders, vectors, keywords and their caches. It knows texts, not skills."""
