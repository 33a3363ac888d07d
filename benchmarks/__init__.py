"""Timings of everything that users call. `make benchmarks` runs them; see docs/benchmarks.md."""
