"""JavaScript rendering. A renderer never uses the network: the crawl fetches for it."""
