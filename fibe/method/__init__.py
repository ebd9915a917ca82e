"""The FIBE method on a numeric table: search in outer folds, vote, and fit the final model."""
