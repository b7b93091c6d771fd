"""Tables to predictions: splits, folds, workers, the cache, metrics and statistics."""
