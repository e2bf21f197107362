"""Neural ranking: dense retrieval and a cross-encoder, on top of any strategy."""
