"""From a response to text, records, statements and links."""
