"""Kinds that count tokens: multinomial and Bernoulli."""
