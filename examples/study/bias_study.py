"""Can a 16-bit format with six exponent bits train without loss scaling, and at which bias?

Prints the tables of docs/study.md, and draws its figure in the output folder. A run that is in
that folder already is not repeated. Needs fmt-mlir[torch], transformers and Matplotlib, and
downloads two models.
"""

import argparse
import hashlib
import json
import math
import statistics
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import fine_tuning
import gradient_error
import torch
from gradient_error import POWERS, SCALED
from language_model import MODELS
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

BIASED = [f"e6m9b{bias}" for bias in (24, 31, 36, 42, 46, 50, 54)]
MAPPED = "bf16", "f16", *BIASED
TUNED = "f32", "bf16", "f16", SCALED, "e6m9b31", "e6m9b42"

Map = dict[str, list[list[dict[str, float]]]]
"""As gradient_error.measure gives it."""


def run_once(path: Path, measure: Callable[..., Any], *arguments: Any) -> Any:
    if not path.exists():
        # Tracing takes one core, so processes do better than threads.
        torch.set_num_threads(1)
        path.write_text(json.dumps(measure(*arguments)))
    return json.loads(path.read_text())


def summarize(texts: list[list[dict[str, float]]]) -> list[float]:
    """For each size, the median error, or infinity if any text's gradients were not finite."""
    columns = ([cell["error"] for cell in column] for column in zip(*texts, strict=True))
    return [statistics.median(each) if max(each) < math.inf else math.inf for each in columns]


def spell(error: float) -> str:
    return f"{error:.2g}" if error < math.inf else "overflow"


def print_map(name: str, settings: Map) -> None:
    sizes = " | ".join(f"2^{power}" for power in POWERS)
    print(f"\n| {name} | {sizes} | Underflows at 2^{POWERS[-2]} | Overflows at 2^{POWERS[0]} |")
    print("|---|" + "--:|" * (len(POWERS) + 2))
    for setting, texts in settings.items():
        errors = " | ".join(map(spell, summarize(texts)))
        lost = statistics.median(row[-2]["underflow"] for row in texts)
        print(f"| {setting} | {errors} | {lost:.2%} | {sum(x[0]['overflow'] for x in texts):,} |")


def print_runs(runs: dict[str, Any]) -> None:
    print("\n| Setting | Held-out loss of each seed | Mean | Skipped steps |\n|---|---|--:|--:|")
    print(f"| Before | | {runs['f32']['before']:.3f} | |")
    for setting, run in runs.items():
        each = ", ".join(f"{loss:.3f}" for loss in run["after"])
        print(
            f"| {setting} | {each} | {statistics.fmean(run['after']):.3f} | {sum(run['skipped'])} |"
        )


def draw(maps: dict[str, Map], path: Path) -> None:
    figure = Figure((10, 4), layout="constrained")
    plots = figure.subplots(1, len(maps), sharey=True)
    for plot, (name, settings) in zip(plots, maps.items(), strict=True):
        errors = list(map(summarize, settings.values()))
        picture = plot.imshow(errors, "YlOrRd", LogNorm(0.003, 3), aspect="auto")
        for row, cells in enumerate(errors):
            for column, error in enumerate(cells):
                color = "white" if 0.5 < error < math.inf else "black"
                plot.text(column, row, spell(error), ha="center", va="center", color=color)
        plot.set_xticks(range(len(POWERS)), [f"$2^{{{power}}}$" for power in POWERS])
        plot.set_yticks(range(len(settings)), list(settings))
        plot.set(title=name, xlabel="Tokens in a batch", facecolor="lightgray")
    figure.colorbar(picture, ax=plots, label="Relative error of the gradients")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="a text file, such as WikiText-2's test set")
    parser.add_argument("folder", type=Path, help="where the results go")
    parser.add_argument("--jobs", type=int, default=2, help="processes, of up to 5 GB each")
    options = parser.parse_args()
    if not options.text.is_file():
        parser.error(f"{options.text} is no file")
    folder = options.folder / hashlib.sha256(options.text.read_bytes()).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)

    with ProcessPoolExecutor(options.jobs, max_tasks_per_child=1) as pool:

        def start(measure: Callable[..., Any], *names: str) -> Any:
            path = folder / f"{' '.join(names)}.json"
            return pool.submit(run_once, path, measure, *names, options.text)

        mapped = {name: [start(gradient_error.measure, name, x) for x in MAPPED] for name in MODELS}
        tuned = {setting: start(fine_tuning.measure, setting) for setting in TUNED}
        maps = {
            name: {setting: texts for job in jobs for setting, texts in job.result().items()}
            for name, jobs in mapped.items()
        }
        for name, settings in maps.items():
            print_map(name, settings)
        draw(maps, options.folder / "study.png")
        print_runs({setting: job.result() for setting, job in tuned.items()})


if __name__ == "__main__":
    main()
