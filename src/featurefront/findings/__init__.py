"""What the product finds out about a table or a run, as data; and the words for each kind of finding."""
