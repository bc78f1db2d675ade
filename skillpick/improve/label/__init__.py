"""A person labels raw requests: which to ask about, and where the labels go."""
