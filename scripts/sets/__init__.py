"""Builds the public sets that docs/benchmarks.md reports on. Each set is a module with a `build` function."""
