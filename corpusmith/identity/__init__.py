"""Decide which documents on different pages are one and the same, and which pages one thread.

A duplicate is a small fault, and a merge is a loss. So a number or the spelling of a URL counts
only where the title agrees too. Each test looks at two versions alone and gives the same answer
either way round, so the order in which pages arrive does not matter.

- An **article** is named by its address. Another view of it must share its text.
- Two **posts** are one if `is_same_post` says so. Their `by_place` and `by_text` are hashes under
  which the store finds the few others that are worth comparing.
- A **thread** has several names: the address of each of its pages, and aliases that its pages
  share. `corpusmith.corpus.edit.threads` joins them.
"""
