"""A run as text, figures and pages."""
