"""The one way in which stored text changes, and all that is derived from it."""
