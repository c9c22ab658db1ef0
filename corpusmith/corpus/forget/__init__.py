"""Remove text for good: takedowns and opt-outs."""
