"""A table to findings, once: what to set aside, and what deserves a second look."""
