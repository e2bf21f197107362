"""Timings of each stage beside its peers: `python -m benchmarks [STAGE...]`."""
