"""An experiment file to a grid of evaluations to tidy tables."""
