"""What a fit says of the coefficients, and how far to trust it: numbers only."""
