"""Errors on rows that a model has not seen: ridge tuning and cross-validation."""
