"""Speed and memory targets, each a ratio measured in one run. Run one with `python -m benchmarks.NAME`."""
