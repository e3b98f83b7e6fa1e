"""Column types, screening and missing rows: from terms and a frame to a Spec and its columns."""
