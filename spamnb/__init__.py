"""A naive Bayes spam filter for the command line."""

__version__ = "2.0.0"
