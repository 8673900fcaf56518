"""Files to a DataFrame, in three steps: a grid of cells, its header and body, typed columns."""

from featurefront.tables.reading.load import Table, load_table, read_table
from featurefront.tables.reading.names import find_column
from featurefront.tables.reading.options import ReadOptions

__all__ = ["ReadOptions", "Table", "find_column", "load_table", "read_table"]
