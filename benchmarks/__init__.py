"""wekahar beside its alternatives, in one run. See docs/benchmarks.md."""
