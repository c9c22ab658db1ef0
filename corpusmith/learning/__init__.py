"""Learn an extractor from example records, or from what an older extractor gave."""
