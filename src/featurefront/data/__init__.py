"""The rows, their target and their roles; and their splits."""
