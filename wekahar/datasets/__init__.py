"""The public data sets, and the simulator."""
