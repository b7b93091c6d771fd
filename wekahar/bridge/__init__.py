"""All that touches Java."""
