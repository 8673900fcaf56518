"""Folds, objectives, constraints, remembered scores and the front."""
