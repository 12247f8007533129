"""Scripts that measure the figures in docs/results.md. Run one with `python -m benchmarks.NAME`."""
