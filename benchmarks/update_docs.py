"""Run benchmarks, all or those named, and put what each prints between its markers in the docs."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"(<!-- benchmarks/(\w+)\.py -->\n).*?(<!-- end -->)", re.DOTALL)


def update(page, name):
    print(f"{name} -> {page.relative_to(ROOT)}", file=sys.stderr, flush=True)
    script = ROOT / f"benchmarks/{name}.py"
    printed = subprocess.run(
        [sys.executable, script], cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True
    )

    def fill(block):
        return f"{block[1]}\n{printed.stdout.strip()}\n\n{block[3]}" if block[2] == name else block[0]

    page.write_text(BLOCK.sub(fill, page.read_text()))


def main(names):
    pages = {
        block[2]: page
        for page in sorted(ROOT.glob("docs/*.md"))
        for block in BLOCK.finditer(page.read_text())
    }
    if unknown := set(names) - pages.keys():
        sys.exit(f"No benchmark is named {', '.join(sorted(unknown))}. There are: {', '.join(pages)}.")
    for name in names or pages:
        update(pages[name], name)


if __name__ == "__main__":
    main(sys.argv[1:])
