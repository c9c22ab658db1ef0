"""The models that ship with Corpusmith."""
