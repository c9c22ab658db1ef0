"""Parse a page, cut it into blocks, and find its main text and its links."""
