"""From logs to examples, cases and runs: records, then exchanges, then conversations, then the split."""
