"""Objectives, constraints, remembered scores and the front."""
