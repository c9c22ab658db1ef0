"""The live and replay spiders."""
