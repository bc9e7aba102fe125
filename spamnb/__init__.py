"""A naive Bayes spam filter for the command line."""

__version__ = "1.0.1"
