"""Every door onto one catalogue, timed side by side."""
