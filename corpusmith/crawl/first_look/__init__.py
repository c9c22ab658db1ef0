"""A replay's first look, which spares extraction for the captures without a wanted language."""
