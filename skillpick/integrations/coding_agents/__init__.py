"""Coding agents: where they keep their skills, and a hook that names the right ones for each prompt."""
