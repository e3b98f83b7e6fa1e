"""From a formula and a DataFrame to a Spec and its columns. The only importer of patsy."""
