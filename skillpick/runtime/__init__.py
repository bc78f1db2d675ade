"""Running the chosen skill: validation, backends, versions, recordings and tasks. Start at runner.py."""
