"""Rules from SQL as databases write it. The SQL is parsed, never run."""
