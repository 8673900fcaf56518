"""Files to a DataFrame, in two steps: a reader for each format finds the columns, and one path types them."""

from featurefront.tables.reading.load import Table, load_table, read_table
from featurefront.tables.reading.names import find_column
from featurefront.tables.reading.options import ReadOptions

__all__ = ["ReadOptions", "Table", "find_column", "load_table", "read_table"]
