"""How well models predict, and how well they could: numbers only."""
