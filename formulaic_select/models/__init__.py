"""Fitted models and their tables. The only importer of statsmodels."""
