"""The sample corpus: 300 made-up ads for homes to rent, 30 of them model-labelled and drawn at random."""
