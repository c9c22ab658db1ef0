"""Store a batch of pages with all that they gave."""
