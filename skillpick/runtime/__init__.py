"""Running the chosen skill: contracts, isolation, versions and replay."""
