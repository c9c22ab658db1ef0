"""Cut a page's main text into its article, posts and comments, with their bylines."""
