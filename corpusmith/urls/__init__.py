"""URLs: their spelling, what they hint at, and the passwords in them."""
