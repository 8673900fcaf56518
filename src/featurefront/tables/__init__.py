"""Files to a DataFrame; a DataFrame to prepared arrays."""
