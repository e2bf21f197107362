"""Adaptation to a domain, terminology, and the steps around decoding that sentences need."""
