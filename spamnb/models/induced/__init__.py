"""Kinds that induce rules: rules and associative."""
