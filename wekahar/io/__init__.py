"""A reader for each format, with diaries and ready tables."""
