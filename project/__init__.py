"""The ready Scrapy project."""
