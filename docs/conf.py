"""The settings of the site, which `make docs` builds with Sphinx."""

project = html_title = "featurefront"
extensions = ["myst_parser"]
myst_heading_anchors = 4
html_theme = "furo"
html_show_copyright = html_show_sourcelink = html_copy_source = False
smartquotes = False  # which would turn the -- of an option into a dash
