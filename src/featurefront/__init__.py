"""Small, readable models and feature selection for tables with missing values, with honest estimates."""

import lazy_loader

__version__ = "0.3.0"
# The public names are listed in __init__.pyi, which type checkers read too. Each is imported on first use,
# so that `featurefront --help` does not wait for the numeric stack.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
