"""Files to a DataFrame, in two steps: a reader for each format finds the columns, and one path types them."""

from featurefront.reading.load import Table, load_table, read_table
from featurefront.reading.names import find_column
from featurefront.reading.options import ReadOptions

__all__ = ["ReadOptions", "Table", "find_column", "load_table", "read_table"]
