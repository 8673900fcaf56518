"""Any table in memory to a frame, and its columns to prepared arrays."""
