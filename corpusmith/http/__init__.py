"""HTTP: headers, compressed bodies, and a client for archives and search engines."""
