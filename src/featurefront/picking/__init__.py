"""Rules that choose one subset; resampling and stability."""
