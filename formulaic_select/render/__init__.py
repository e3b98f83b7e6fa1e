"""From a document of tables and sentences to text, LaTeX, Markdown, HTML. No statistics."""
