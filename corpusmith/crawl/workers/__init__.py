"""The worker processes, and the tasks that a crawl sends them."""
