"""What a store remembers of its runs: their settings, their model and who is running."""
