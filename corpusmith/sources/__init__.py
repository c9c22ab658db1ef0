"""What comes into a store from outside a crawl: archives, saved pages, seeds and examples."""
