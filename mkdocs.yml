site_name: featurefront
site_dir: build/site
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false  # it would come from the network
extra_css: [style.css]
plugins: [search]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Home: index.md
  - Which tool: comparison.md
  - Tutorials: [tutorials/clinical.md, tutorials/survival.md, tutorials/trees.md]
  - Input: [files.md, problem.md, outcomes.md]
  - Models and subsets: [models.md, gaps.md, estimators.md, picking.md, python.md]
  - Evidence: [estimates.md, validation.md, report.md]
  - In use: [applying.md, export.md, results.md, long-runs.md]
  - Searches: [choosing.md, algorithms.md, genetic.md, studies.md, paper.md]
  - Reference: [reference/commands.md, reference/python.md, reference/findings.md, definitions.md]
  - Internals: [speed.md, kernel.md, development.md]
