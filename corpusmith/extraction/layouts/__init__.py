"""Read a page by a layout: the files, the boxes that they describe, and the one reader."""
