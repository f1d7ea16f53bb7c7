"""A site's rule for a column: a constant, a split, a join, or its own words for the column's values."""
