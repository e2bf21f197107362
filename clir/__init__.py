"""Cross-lingual search: query translation, BM25 retrieval and reranking."""
