"""Benchmarks: `make bench` and `make quality`."""
