"""The one reader of text tables, whatever their layout."""
