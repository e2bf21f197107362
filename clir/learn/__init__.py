"""What the learned methods share: regression models, and folds for cross-validation."""
