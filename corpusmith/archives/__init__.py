"""Web archives as sources of captures."""
