"""The version of Corpusmith."""

__version__ = "0.1.0"
