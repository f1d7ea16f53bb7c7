"""From a cell's text to a value that is right or flagged. The text itself is never changed."""
