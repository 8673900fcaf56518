"""Search, pick, assess and validate, as plain functions."""
