"""A person's verdicts on sentences."""
