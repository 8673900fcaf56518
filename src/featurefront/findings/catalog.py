"""Every kind of finding, by its code."""

from featurefront.findings import of_files, of_new_rows, of_runs, of_tables
from featurefront.findings.kind import Kind

KINDS: dict[str, Kind] = {
    "text": Kind("nothing", "{text}", when="A run has a notice that was stored as plain text"),
    **of_files.KINDS,
    **of_tables.KINDS,
    **of_runs.KINDS,
    **of_new_rows.KINDS,
}
