"""Research devices' own files."""
