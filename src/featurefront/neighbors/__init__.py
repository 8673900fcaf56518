"""The k-NN kernel: arrays in, numbers out."""

from featurefront.neighbors.layout import lay_out_folds, lay_out_split
from featurefront.neighbors.voting import Voter

__all__ = ["Voter", "lay_out_folds", "lay_out_split"]
