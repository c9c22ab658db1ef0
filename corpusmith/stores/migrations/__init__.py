"""Bring the stores of earlier releases to the current format."""
