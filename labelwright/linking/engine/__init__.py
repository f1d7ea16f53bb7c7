"""Record linkage with no labels and no Django. `link.py` is the entry."""
