"""The version of Corpusmith."""

__version__ = "0.4.0"
