"""Search queries from the corpus, and seeds from search engines."""
