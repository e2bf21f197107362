"""Exact BM25 top k over the postings."""
