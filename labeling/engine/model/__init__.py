"""What the local language model is asked about a table, and what its answers are worth."""
