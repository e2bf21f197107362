"""Evidence about hypotheses and terms, and the models that weigh it."""
