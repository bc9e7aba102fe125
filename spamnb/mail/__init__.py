"""Mail as bytes: MIME, HTML and our header."""
