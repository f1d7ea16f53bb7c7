"""The paper's conditional random fields, and their features."""
