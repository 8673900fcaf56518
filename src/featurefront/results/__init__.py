"""What a run found, and its stored form."""
