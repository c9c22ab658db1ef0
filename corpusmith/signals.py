"""Corpusmith's signals, sent through the crawler's signal manager. They only notify."""

page_saved = object()
"""A `page` has joined the next commit, under its `ticket`."""

pages_committed = object()
"""After a commit, with its `pages`, their `tickets` and its `receipt`."""

run_finished = object()
"""After the last commit, while the store is still open. Handlers may be coroutines."""
