"""Keeping an account filtered, and learning from its owner. See docs/watch.md."""
