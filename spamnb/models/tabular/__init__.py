"""Kinds over a few variables: Gaussian, categorical and network."""
