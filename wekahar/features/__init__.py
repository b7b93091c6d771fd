"""Recordings to a FeatureTable: windows, feature sets and scenarios. Arrays only."""
