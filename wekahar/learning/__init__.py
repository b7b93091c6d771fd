"""Learners, and the steps that are fitted in a fold."""
