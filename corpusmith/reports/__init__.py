"""All that tells a user about a store: status, audit, drift, explain, summaries and the report."""
