# RUN: %python %s %root
"""Every link in the manual leads to a file, and to a heading if it names one."""

import re
import sys
from pathlib import Path


def read_prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def get_anchors(page):
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", text).replace(" ", "-").lower() for text in headings}


root = Path(sys.argv[1])
broken, count = [], 0
for page in [*root.glob("*.md"), *root.glob("docs/*.md")]:
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", read_prose(page)):
        count += 1
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in get_anchors(target)):
            broken.append(f"{page.name}: {path}#{anchor}")
assert count, "no link was found"
assert not broken, broken
