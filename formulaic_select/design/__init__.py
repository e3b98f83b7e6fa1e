"""From a formula and a DataFrame to a design matrix. The only importer of patsy."""
