"""Trained models, their files, and labelling with them."""
