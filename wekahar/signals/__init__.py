"""Named sensors over time: recordings, clocks, resampling and windows. No file format."""
