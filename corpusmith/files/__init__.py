"""Read the files and tables that users name."""
