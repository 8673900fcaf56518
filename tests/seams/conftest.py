from export.engines import database, opened, postgres_socket  # noqa: F401
from report.test_browser import browser  # noqa: F401
