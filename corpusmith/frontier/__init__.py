"""Which URL to fetch next, and when."""
