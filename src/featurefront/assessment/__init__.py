"""Nested estimates of a selector."""
