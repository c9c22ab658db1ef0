"""The text of PDF and plain text files."""
