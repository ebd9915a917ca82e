"""Statistics for judging a model: arrays in, numbers out."""
