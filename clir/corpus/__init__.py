"""Parallel text from the web: crawling, page pairing, sentence alignment and cleaning."""
