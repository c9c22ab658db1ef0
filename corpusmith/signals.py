"""Corpusmith's signals, sent through the crawler's signal manager."""

url_leased = object()
"""Before a request, with its `ticket`. A handler that raises `IgnoreRequest` declines the page,
and any other exception fails it."""

url_approved = object()
"""Next, with `ticket` and `request`. Handlers may be coroutines, and an error fails the page."""

page_saved = object()
"""A `page` has joined the next commit."""

page_examined = object()
"""Before a commit, with a `visit`. A handler returns the decider's `Verdict`."""

pages_committed = object()
"""After a commit, with its `pages` and its `receipt`."""

run_finished = object()
"""After the last commit, while the store is still open. Handlers may be coroutines."""
