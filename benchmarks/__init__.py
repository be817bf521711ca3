"""Public data sets, and the experiments behind docs/benchmarks.md."""
