"""What users get back: result classes, with their tables, sentences and plots."""
