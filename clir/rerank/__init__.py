"""Choosing among hypotheses: feature groups, learners and training."""
