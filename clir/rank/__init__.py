"""Ordering documents, after retrieval."""
