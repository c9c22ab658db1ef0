"""Where the frontier and the corpus are kept."""
