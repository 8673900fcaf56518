"""How predictions are measured: one registry, with intervals and curves."""
