"""The values that all other packages pass around: pages, documents, layouts and dates."""
