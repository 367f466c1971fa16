# REQUIRES: chromium
# RUN: %python %s %t %root/test/Inputs/product.mlir
"""The pages of a run and of a sweep, in a browser without a network."""

import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from fmt_run import enter_scratch, lab, run

DRIVER = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const ids = () => all("#sites td:first-child").map(cell => cell.textContent).join("");
const box = selector => all(selector).map(shape => shape.getBBox())[0];
const seen = {orders: [ids()], text: document.body.innerText};
for (const click of [1, 2]) {
  all("#sites th")[0].click();
  seen.orders.push(ids());
}
const [band, lost] = [".large .low-range", ".large .underflow"].map(box);
seen.edges = [lost?.x, band.x];
seen.pictures = all("#sites svg").filter(svg => svg.clientWidth > 100).length;
seen.dots = all(".curve .underflow circle").map(dot => dot.getBBox().y);
seen.foreign = all("img, [src], [href]").length + document.scripts.length - 2;
const shown = selector => all(selector).filter(each => each.checkVisibility()).length;
const look = () => [shown("#modules summary"), shown("#sites tbody tr")];
seen.views = [look()];
for (const summary of all("#modules summary").slice(1, 2)) summary.click();
seen.views.push(look());
for (const text of ["INNER", "absent", ""]) {
  const filter = document.getElementById("filter");
  filter.value = text;
  filter.dispatchEvent(new Event("input"));
  seen.views.push(look());
}
document.body.dataset.seen = encodeURIComponent(JSON.stringify(seen));
</script>"""


def browse(path):
    driven = Path("driven.html").resolve()
    driven.write_text(Path(path).read_text() + DRIVER)
    dom = subprocess.run(
        [
            *["chromium", "--headless", "--no-sandbox", "--user-data-dir=profile"],
            *["--disable-background-networking", "--no-proxy-server"],
            *["--host-resolver-rules=MAP * ~NOTFOUND", "--dump-dom", driven.as_uri()],
        ],
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    seen = json.loads(unquote(re.search(r'data-seen="(.*?)"', dom)[1]))
    assert seen["foreign"] == 0 and seen["pictures"] == 3
    return seen


enter_scratch()
NAME = "<img src=x></td><script>0</script>&amp;"
Path("net.mlir").write_text(Path(sys.argv[2]).read_text().replace("layer/mul", NAME))
x = np.float32([2**-14, 2**-10, 2**5, 3])
np.savez("in.npz", x=x, y=x)

run("net.mlir", "--input", "in.npz", "--format", "f16", "--compare", "--html", "run.html")
seen = browse("run.html")
assert seen["orders"] == ["201", "210", "012"]
assert seen["edges"] == [-28, -25]
for words in [NAME, "grade A", "net.py:7:3", "documented", "Relative error", "19 to 19"]:
    assert words in seen["text"], words

model = ["--model", "net.mlir", "--input", "in.npz"]
lab("sweep", "f16", "--vary", "bias=17..19", *model, "--html", "sweep.html")
seen = browse("sweep.html")
assert "The best is bias = 19" in seen["text"] and "assumed" in seen["text"]
assert seen["dots"][0] == seen["dots"][1] < seen["dots"][2]

# The tree starts open down to the first origin. It folds, and the filter opens it again.
Path("net.mlir").write_text(Path(sys.argv[2]).read_text().replace("layer/", "outer/inner/"))
np.savez("in.npz", x=x * 16, y=x * 16)
run("net.mlir", "--input", "in.npz", "--format", "f16", "--html", "run.html")
seen = browse("run.html")
assert seen["views"] == [[3, 3], [2, 3], [2, 1], [0, 0], [2, 3]], seen["views"]
for words in ["Unusable", "1 value overflowed f16 in outer/inner/mul", '"keep": True', "Origins"]:
    assert words in seen["text"], words
