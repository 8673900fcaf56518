"""One loop, and a module an algorithm. An algorithm knows no table and no classifier."""
