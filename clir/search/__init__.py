"""A search as a pipeline: translator, strategy, retriever and rankers."""
