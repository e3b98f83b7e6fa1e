"""Searches over terms, and what they do to coefficients and p-values."""
