# RUN: %pytest %s
"""The notebook runs, and shows what its text says."""

import re
from pathlib import Path

import nbclient
import nbformat

NOTEBOOK = Path(__file__).parents[2] / "examples/first-five-minutes.ipynb"


def test_the_first_five_minutes(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(NOTEBOOK, 4)
    hurry = "import fmt_mlir._progress as progress; progress.DELAY = 0; progress._INTERVAL = 0.01"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(hurry))
    nbclient.NotebookClient(notebook, timeout=600).execute()
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", ())]
    printed, status = (
        "".join(each.text for each in outputs if each.get("name") == name)
        for name in ("stdout", "stderr")
    )
    assert re.search(r"First origin: .* overflowed f16 in\s+\S*norm\S*/mul", printed), printed
    errors = re.findall(r"an error of (\S+)", printed)
    assert len(errors) == 2
    assert max(map(float, errors)) < 0.01
    first, last = re.search(r"from (\S+) to (\S+) in 200 steps", printed).groups()
    assert float(last) < float(first) / 10
    assert any("<iframe" in each.get("data", {}).get("text/html", "") for each in outputs)
    assert "compiling the backward pass of loss" in status
