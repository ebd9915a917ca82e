"""The cross-validated loss of many feature subsets."""
