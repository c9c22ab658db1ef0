"""How data is hashed, compressed and escaped."""
