"""What a name says of values: for naming a column, and for mapping a field onto a column with no rows."""
