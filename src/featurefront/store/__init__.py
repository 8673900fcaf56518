"""Records on disk, and their upgrades."""
