"""N-gram language models: estimation, look-up, interpolation and ARPA files."""
