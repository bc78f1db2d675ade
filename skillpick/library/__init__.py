"""A team's live catalogue: its files, what it published, and the feedback that it accepted."""
