"""Texts and attributes in rows."""
