"""What several subcommands use: the sets, processes, clients, timing and tables."""
