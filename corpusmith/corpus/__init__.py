"""What Corpusmith does with a store: commit pages, read, correct and copy them."""
