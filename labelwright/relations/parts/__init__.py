"""Keeps each relation's cells as Parquet files, in the database and cached on disk, for DuckDB to read."""
