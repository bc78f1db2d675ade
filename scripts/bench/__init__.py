"""The measurements of the manual. Each subcommand is a module with a `main` function."""
