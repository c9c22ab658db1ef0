"""Drop-in extractors. Every module in this folder is imported when a crawl starts."""
