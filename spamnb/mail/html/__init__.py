"""The text and links that a reader of HTML sees."""
