"""Files to Recordings: layouts, devices, clocks, public data sets and the simulator."""
