"""R's grammar: from text to terms."""
