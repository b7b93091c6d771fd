"""The built-in experiments, and the figures that their papers published."""
